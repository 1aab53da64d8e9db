import { Command } from 'commander';
import { description, version } from '../../../package.json';
import { access } from './commands/access';
import { check } from './commands/check';
import { completion } from './commands/completion';
import { decrypt } from './commands/decrypt';
import { diff } from './commands/diff';
import { edit } from './commands/edit';
import { encrypt } from './commands/encrypt';
import { explain } from './commands/explain';
import { get } from './commands/get';
import { git } from './commands/git';
import { init } from './commands/init';
import { keys } from './commands/keys';
import { lsp } from './commands/lsp';
import { merge, resolve } from './commands/merge';
import { preview } from './commands/preview';
import { rekey } from './commands/rekey';
import { redact } from './commands/redact';
import { rename } from './commands/rename';
import { repair } from './commands/repair';
import { reseal } from './commands/reseal';
import { set } from './commands/set';
import { unset } from './commands/unset';
import { allowOption, withExamples } from './options';
import { print } from './stdout';

// Behind functions, so that the bundle loads a command's file only when that command is wanted.
const COMMANDS: Readonly<Record<string, () => (program: Command) => void>> = {
  check: () => check,
  decrypt: () => decrypt,
  get: () => get,
  edit: () => edit,
  encrypt: () => encrypt,
  set: () => set,
  unset: () => unset,
  rename: () => rename,
  repair: () => repair,
  reseal: () => reseal,
  preview: () => preview,
  redact: () => redact,
  diff: () => diff,
  merge: () => merge,
  resolve: () => resolve,
  rekey: () => rekey,
  access: () => access,
  init: () => init,
  git: () => git,
  keys: () => keys,
  explain: () => explain,
  completion: () => completion,
  lsp: () => lsp,
};

/** Given the first argument, it defines only the command of that name, if that one needs no other. */
export function createProgram(first = ''): Command {
  const program = new Command('keyloupe')
    .description(description)
    .version(version)
    .exitOverride()
    // With their arguments, the commands leave no room for their descriptions on a terminal of 80 columns.
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError('Run it with --help for its usage.');
  // An unknown option may be a password that was meant for standard input.
  program.configureOutput({
    writeOut: print,
    outputError: (text, write) =>
      write(
        text.replace(/(unknown option '--[\w-]+)=.*'/s, "$1'").replace(/(too many arguments.*?got \d+).*/s, '$1.\n'),
      ),
  });
  const isAlone = Object.hasOwn(COMMANDS, first) && first !== 'completion';
  for (const [name, load] of Object.entries(COMMANDS)) if (!isAlone || name === first) load()(program);
  for (const command of program.commands) {
    const opensFiles = command.name() !== 'keys' && command.options.some(({ long }) => long === '--key');
    if (opensFiles) command.addOption(allowOption());
  }
  return withExamples(
    program,
    'keyloupe init',
    'keyloupe encrypt -i db.sops.yaml',
    'keyloupe check',
    'keyloupe help set',
  );
}
