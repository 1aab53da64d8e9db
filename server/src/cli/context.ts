// What every command starts from and ends with.
import { createNodeHost } from '../host/node-host';
import { writeAtomically } from '../host/write';
import { fromNative, relative, resolve } from '../paths';
import { changedBytes } from '../repository';
import { type Outcome, Workspace } from '../service';
import { say } from './output';
import { terminalPrompts } from './terminal';

export interface KeyFlags {
  readonly key?: readonly string[];
  readonly allow?: readonly string[];
}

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

/** `folders` are the context where there is no git repository. */
export function openWorkspace(
  { key = [], allow }: KeyFlags,
  folders: readonly string[] = [workingDirectory()],
): Workspace {
  const keys = { files: key, filesOrigin: '--key', baseFolder: workingDirectory(), allow, oneCommand: true };
  return new Workspace(host, { folders, keys });
}

export async function applyOutcome({ changes, notes = [] }: Outcome): Promise<void> {
  for (const change of changes) await writeAtomically({ ...change, bytes: changedBytes(change) });
  notes.forEach((note) => say(note));
}
