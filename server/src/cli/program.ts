import type { Command } from 'commander';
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
import { type Definition, programOf } from './frame';

// Behind functions, so that the bundle loads a command's file only when that command is wanted.
const COMMANDS: Readonly<Record<string, () => Definition>> = {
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
  const isAlone = Object.hasOwn(COMMANDS, first) && first !== 'completion';
  return programOf(Object.entries(COMMANDS).flatMap(([name, load]) => (!isAlone || name === first ? load() : [])));
}
