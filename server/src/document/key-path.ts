// The KEY that people type: `stringData.password`, `hosts[0].name`, or sops's `["data"]["tls.crt"]`.
import { UserError } from '../user-error';
import type { Address, Node, Path } from './model';
import { entriesOf, entryOf, itemsOf, nodeAt } from './query';

const LONGEST_KEY_PATH = 4096;

export function formatPath(path: Path): string {
  const plain = path.every((step) => typeof step === 'number' || /^[^\s[\]"]+$/.test(step));
  if (!plain) return path.map((step) => `[${JSON.stringify(step)}]`).join('');
  return path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at === 0 ? step : `.${step}`)).join('');
}

/** A string that is equal for equal addresses, for use in a Map. */
export function addressId({ root, path }: Address): string {
  return JSON.stringify([root, ...path]);
}

export function startsWithPath(path: Path, prefix: Path): boolean {
  return prefix.every((step, at) => path[at] === step);
}

/**
 * The path that `key` means in `root`, whether or not it exists. A dotted name that exists as one key is taken as
 * such. Below a path that `isFlat`, all that remains is one name, so `data.tls.crt` adds `tls.crt`.
 */
export function resolveKeyPath(root: Node | undefined, key: string, isFlat: (path: Path) => boolean): Path {
  if (key === '' || key.length > LONGEST_KEY_PATH) throw badKey();
  if (key.startsWith('[') && !/^(\[\d+\])+\./.test(key)) return parseBrackets(key);
  return findExisting(root, key) ?? extend(root, key, [], isFlat);
}

function parseBrackets(key: string): Path {
  const steps = [...key.matchAll(/\[(?:(\d+)|"((?:[^"\\]|\\.)*)"|'([^']*)')\]/gy)];
  if (steps.map(([source]) => source).join('') !== key) throw badKey();
  return steps.map(([, index, double, single]) => {
    if (double === undefined) return single ?? Number(index);
    try {
      return JSON.parse(`"${double}"`) as string;
    } catch {
      throw badKey();
    }
  });
}

/** The ways that `rest` can start with a child of `node`, longest name first. */
function nextSteps(node: Node | undefined, rest: string): { step: string | number; rest: string }[] {
  const index = /^(?:\[(\d+)\]|(\d+))(?:\.|(?=\[)|$)/.exec(rest);
  if (index && itemsOf(node).length > 0) {
    return [{ step: Number(index[1] ?? index[2]), rest: rest.slice(index[0].length) }];
  }
  if (entriesOf(node).length === 0) return [];
  const ends = [...rest.matchAll(/[.[]|$/g)].map((match) => match.index).reverse();
  return ends
    .filter((end) => entryOf(node, rest.slice(0, end)))
    .map((end) => ({ step: rest.slice(0, end), rest: rest.slice(end).replace(/^\./, '') }));
}

function findExisting(node: Node | undefined, key: string): Path | undefined {
  if (key === '') return node && [];
  for (const { step, rest } of nextSteps(node, key)) {
    const tail = findExisting(nodeAt(node, step), rest);
    if (tail) return [step, ...tail];
  }
  return undefined;
}

function extend(node: Node | undefined, key: string, path: Path, isFlat: (path: Path) => boolean): Path {
  if (key === '') return path;
  if (key.startsWith('["')) return [...path, ...parseBrackets(key)];
  if (isFlat(path)) return [...path, key];
  const [known] = nextSteps(node, key);
  if (known) return extend(nodeAt(node, known.step), known.rest, [...path, known.step], isFlat);
  const match = /^(?:\[(\d+)\]|([^.[]+))\.?/.exec(key);
  if (!match) throw badKey();
  return extend(undefined, key.slice(match[0].length), [...path, match[2] ?? Number(match[1])], isFlat);
}

function badKey(): UserError {
  return new UserError('bad-key-path', 'That is not a key path.', 'Write stringData.password or ["data"]["tls.crt"].');
}
