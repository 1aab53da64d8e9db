import type { Command } from 'commander';
import { Plaintext } from '../../keys';
import { askValue, setValue, type WriteOptions } from '../../service';
import { absolute, applyOutcome, type KeyFlags, openWorkspace } from '../context';
import { docOption, withEncryptOptions, withExamples } from '../options';
import { readStandardInput } from '../terminal';

export function set(program: Command): void {
  const command = program
    .command('set')
    .description('add or change one value, read from standard input or a hidden prompt')
    .argument('<file>')
    .argument('<key>', 'stringData.password, or ["data"]["tls.crt"]')
    .option('--raw', "under a Secret's data, take the value as base64 already")
    .addOption(docOption())
    .action(async (file: string, key: string, flags: KeyFlags & WriteOptions & { doc?: string }) => {
      const workspace = openWorkspace(flags);
      const read = async (name: string): Promise<Plaintext> =>
        process.stdin.isTTY ? askValue(workspace, name) : new Plaintext(await readStandardInput());
      await applyOutcome(await setValue(workspace, absolute(file), { key, doc: flags.doc }, read, flags));
    });
  withEncryptOptions(command);
  withExamples(
    command,
    'keyloupe set db.sops.yaml stringData.password',
    'keyloupe set tls.sops.yaml data.tls.key < tls.key',
  );
}
