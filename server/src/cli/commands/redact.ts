import type { Command } from 'commander';
import * as flux from '../../service/flux';
import { UserError } from '../../user-error';
import { absolute, openWorkspace } from '../context';
import { withExamples } from '../options';
import { print } from '../output';
import { readPipe } from '../pipe';

export function redact(program: Command): void {
  const command = program
    .command('redact')
    .description('for other validators: drop sops, and replace each ciphertext with a stand-in of its type')
    .argument('[file]', 'manifests; the default, or -, is standard input', '-')
    .action(async (file: string) => {
      const workspace = openWorkspace({});
      const { path, bytes } =
        file === '-' ? await readPipe() : { path: absolute(file), bytes: workspace.host.readFile(absolute(file)) };
      if (!bytes) throw new UserError('no-such-file', `There is no file ${path}.`, 'Check the path.');
      print(await flux.redact(workspace, path, bytes));
    });
  withExamples(
    command,
    'kustomize build apps/prod | keyloupe redact | kubeconform -strict',
    'keyloupe redact db.sops.yaml',
  );
}
