// Where the old value stays, or may stay, after it is changed everywhere.
import type { Plaintext } from '../../keys';
import { relative } from '../../paths';
import { SCHEMES } from '../../protection/schemes';
import { listOf } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { filesOutOfReach } from '../out-of-reach';
import { filesLeftOut } from '../rekey/sparse';
import { describePlace, embeds, type Place, type Search } from './copies';

export interface LeftBehind {
  readonly warnings: readonly string[];
  /** No whole copy is left, or may be. */
  readonly isComplete: boolean;
}

export async function leftBehind(
  workspace: Workspace,
  root: string,
  search: Search,
  old: Plaintext,
  value: Plaintext,
): Promise<LeftBehind> {
  const { places, nested } = search;
  const namesOf = (some: readonly Place[]): string[] => some.map((one) => describePlace(root, one));
  const isCopy = ({ plaintext }: Place): boolean => old.length > 0 && plaintext.equals(old) && !old.equals(value);
  const parts = namesOf([...places, ...nested].filter((one) => embeds(one, old)));
  const stuck = namesOf(nested.filter(isCopy));
  const closed = (await notSearched(workspace, root, search)).map((path) => relative(root, path));
  const say = (names: string[], sentence: (list: string) => string): string[] =>
    names.length > 0 ? [sentence(listOf(names, Infinity))] : [];
  return {
    warnings: [
      ...say(parts, (list) => `The old value is also part of ${list}. Change that by hand.`),
      ...say(stuck, (list) => `The old value stays in ${list}. Give what is nested there a file of its own.`),
      ...say(closed, (list) => `Could not open ${list}, which may still hold the old value.`),
    ],
    isComplete: stuck.length + closed.length === 0,
  };
}

async function notSearched(workspace: Workspace, root: string, { closed }: Search): Promise<string[]> {
  const leftOut = await filesLeftOut(workspace, [root]);
  const unread = await filesOutOfReach(
    workspace,
    [root],
    SCHEMES.flatMap(({ eachValue }) => eachValue ?? []),
  );
  return [...new Set([...closed, ...unread, ...leftOut.documents.map(({ path }) => path), ...leftOut.unknown])];
}
