// What every command starts from and ends with.
import { worded } from '../advice';
import { createNodeHost } from '../host/node-host';
import { writeAtomically } from '../host/write';
import { expandPath } from '../keys';
import { fromNative, relative, resolve } from '../paths';
import { changedBytes } from '../repository';
import type { Outcome } from '../workspace/action';
import { Workspace } from '../workspace/workspace';
import { UserError } from '../user-error';
import { say } from './output';
import { terminalPrompts } from './terminal';

export interface KeyFlags {
  readonly key?: readonly string[];
  readonly allow?: readonly string[];
}

const KEY_FLAG = '--key';
const MOST_ATTEMPTS = 30;
const host = createNodeHost(terminalPrompts);

export function workingDirectory(): string {
  return fromNative(process.cwd(), process.platform);
}

/** A path that the user gave. A link is followed, since they named it themselves. */
export function absolute(path: string): string {
  const whole = resolve(workingDirectory(), fromNative(path, process.platform));
  return host.realPath(whole) ?? whole;
}

/** As reports show it: from the working directory, with `/`. */
export function displayPath(path: string): string {
  return relative(workingDirectory(), path) || '.';
}

/** Where there is no git repository, the working directory is the context. */
export function openWorkspace({ key = [], allow }: KeyFlags): Workspace {
  const keys = { files: key, filesOrigin: KEY_FLAG, baseFolder: workingDirectory(), allow, oneCommand: true };
  return new Workspace(host, { folders: [workingDirectory()], keys });
}

/** For commands that also succeed without a key: a mistyped --key must not pass for a run with one. */
export async function requireGivenKeys({ keyring }: Workspace, { key = [] }: KeyFlags): Promise<void> {
  if (key.length === 0) return;
  const places = (await keyring.search()).filter(({ place }) => place === KEY_FLAG || place.endsWith(`(${KEY_FLAG})`));
  const empty = places.filter(({ keys, locked, plugins }) => keys.length + locked.length + plugins.length === 0);
  // A folder of keys may hold other files too.
  const named = key.map((path) => `${expandPath(host, workingDirectory(), path)} (${KEY_FLAG})`);
  if (empty.length < places.length && !empty.some(({ place }) => named.includes(place))) return;
  const reasons = empty.flatMap(({ place, problems }) => problems.map((problem) => `\n  ${place}: ${problem}`));
  throw new UserError('bad-key', `--key gives no private key.${reasons.join('')}`, 'Correct it, or leave it out.');
}

/** For a change to one entry, which is worked out again when another command gets to the file first. */
export async function applyInTurn(workspace: Workspace, work: () => Promise<Outcome>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const outcome = await work();
    try {
      return await applyOutcome(outcome);
    } catch (error) {
      if (!(error instanceof UserError) || error.code !== 'changed' || attempt === MOST_ATTEMPTS) throw error;
      for (const { path } of outcome.changes) workspace.changedOnDisk(path);
      workspace.refresh();
    }
  }
}

export async function applyOutcome({ changes, notes = [] }: Outcome): Promise<void> {
  await writeAtomically(...changes.map((change) => ({ ...change, bytes: changedBytes(change) })));
  notes.forEach((note) => say(worded(note, 'cli')));
}
