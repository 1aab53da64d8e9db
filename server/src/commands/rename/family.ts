// All that one rename must change. A use that two clusters build ties their Secrets together, and so does a shared base.
import {
  distinctPlaces,
  leadingWord,
  type MadeSecret,
  placeId,
  type SecretIndex,
  type SecretSymbol,
  type Use,
} from '../../analysis/references';
import { leavesOf, positionsIn } from '../../document';
import type { Origin } from '../../kubernetes';
import { relative } from '../../paths';
import { UserError } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';

export interface Family {
  /** Undefined when the Secrets themselves are renamed. */
  readonly key: string | undefined;
  /** The key, or the name as it is written, before any prefix. */
  readonly old: string;
  readonly secrets: readonly MadeSecret[];
  /** With those in other clusters that are written in the same places, whatever they find there. */
  readonly uses: readonly Use[];
  /** Each covers just the word. */
  readonly definitions: readonly Origin[];
  readonly references: readonly Origin[];
}

export interface Layer {
  readonly file: string;
  readonly document: number;
}

export const RELOAD_ANNOTATION = 'secret.reloader.stakater.com/reload';
const KEY_HOLDERS: readonly unknown[] = ['data', 'stringData', 'encryptedData'];

export function whereIs(workspace: Workspace, { file, start }: Origin): string {
  const { line } = positionsIn(workspace.peek(file)?.text ?? '')(start);
  return `${relative(workspace.repositoryOf(file).root, file)}:${line + 1}`;
}

export function refusal(message: string, remedy: string): UserError {
  return new UserError('cannot-rename', `${message} Nothing was renamed.`, remedy);
}

/** Throws when no file defines it. */
export function writtenName(workspace: Workspace, { key, secrets }: SecretSymbol): string {
  const secret = secrets.find(({ values }) => key === undefined || values.has(key));
  if (!secret) {
    const what = key === undefined ? 'makes this Secret' : `gives a Secret the key ${key}`;
    throw refusal(`No file of this repository ${what} for this use.`, 'Edit the use by hand.');
  }
  if (key !== undefined) return key;
  const { maker, nameAt } = secret;
  const name = /^(?:&\S+\s+)?["']?([a-z0-9.-]+)["']?$/.exec(sourceAt(workspace, nameAt))?.[1];
  if (name !== undefined && !maker.kind.startsWith('Paas')) return name;
  throw refusal(`The Secret's name is not written out at ${whereIs(workspace, nameAt)}.`, 'Rename it by hand.');
}

export function familyOf(workspace: Workspace, index: SecretIndex, symbol: SecretSymbol, old: string): Family {
  const { key } = symbol;
  const defines = (secret: MadeSecret): boolean => key === undefined || secret.values.has(key);
  const placeOf = (use: Use): Origin | undefined =>
    key === undefined ? use.nameAt : use.key === key ? use.at : undefined;
  const secrets = new Set(symbol.secrets.filter(defines));
  const uses = new Set<Use>();
  const definitions = new Map<string, Origin>();
  // A Set's loop also visits what is added meanwhile.
  for (const secret of secrets) {
    const own = definitionsIn(workspace, secret, key, old);
    const added = own.filter((place) => !definitions.has(placeId(place)));
    for (const place of added) definitions.set(placeId(place), place);
    for (const other of added.length > 0 ? index.makers.all : []) {
      const isNear = !secrets.has(other) && defines(other) && sharesFile(other, key, added);
      if (isNear && writtenPlaces(workspace, other, key, old).some((place) => definitions.has(placeId(place))))
        secrets.add(other);
    }
    for (const use of index.usesOf(secret)) {
      const place = uses.has(use) ? undefined : placeOf(use);
      for (const twin of place ? index.usesIn(place.file) : []) {
        if (placeOf(twin)?.start !== place?.start || placeOf(twin)?.file !== place?.file) continue;
        uses.add(twin);
        for (const other of twin.secrets.filter(defines)) secrets.add(other);
      }
    }
  }
  const references = distinctPlaces([
    ...[...uses].map((use) => wordInUse(workspace, use, key, old)),
    ...(key === undefined ? [...uses].flatMap((use) => watchedBy(workspace, use, old)) : []),
  ]);
  return {
    key,
    old,
    secrets: [...secrets],
    uses: [...uses],
    definitions: [...definitions.values()],
    references: references.filter((place) => !definitions.has(placeId(place))),
  };
}

function sourceAt(workspace: Workspace, { file, start, end }: Origin): string {
  return workspace.peek(file)?.text.slice(start, end) ?? '';
}

function originOf({ values, nameAt }: MadeSecret, key: string | undefined): Origin {
  return (key !== undefined && values.get(key)?.origin) || nameAt;
}

/** The object as it is written, and each patch file that changes it. */
export function layersOf({ maker }: MadeSecret): Layer[] {
  if (maker.inputs || !/^(Sealed)?Secret$/.test(maker.kind)) return [];
  return [maker.source, ...maker.trail.flatMap(({ source }) => source ?? [])];
}

function sharesFile(secret: MadeSecret, key: string | undefined, places: readonly Origin[]): boolean {
  return [originOf(secret, key), ...layersOf(secret)].some(({ file }) => places.some((place) => place.file === file));
}

/** Throws when the place that counts does not spell it. */
function definitionsIn(workspace: Workspace, secret: MadeSecret, key: string | undefined, old: string): Origin[] {
  const origin = originOf(secret, key);
  if (wordAt(workspace, origin, old) ?? unnamedFile(workspace, secret, origin))
    return writtenPlaces(workspace, secret, key, old);
  const message = `The ${secret.maker.kind} at ${whereIs(workspace, origin)} makes it, but does not spell ${old}.`;
  throw refusal(message, 'If you choose that name anywhere, change it by hand.');
}

function writtenPlaces(workspace: Workspace, secret: MadeSecret, key: string | undefined, old: string): Origin[] {
  const inLayers = layersOf(secret).flatMap(({ file, document: root }) => {
    const document = workspace.peek(file);
    return (document ? leavesOf(document) : []).flatMap(({ root: at, path, key: name, scalar, alias }) => {
      const isName = path.at(-1) === 'name' && path.at(-2) === 'metadata';
      const node = key === undefined ? isName && scalar : KEY_HOLDERS.includes(path.at(-2)) && name;
      const isInList = path[0] === 'items';
      return node && at === root && !isInList && (!alias || isName) ? { ...node.span, file } : [];
    });
  });
  const origin = originOf(secret, key);
  const own = unnamedFile(workspace, secret, origin) ?? wordAt(workspace, origin, old) ?? [];
  return distinctPlaces([own, ...inLayers.map((place) => wordAt(workspace, place, old) ?? [])].flat());
}

function wordAt(workspace: Workspace, origin: Origin, word: string): Origin | undefined {
  return leadingWord(workspace.peek(origin.file)?.text ?? '', origin, word);
}

/** A generator's file gives its own name to its key. The place for another is empty, and lies before the path. */
function unnamedFile(workspace: Workspace, { maker }: MadeSecret, origin: Origin): Origin | undefined {
  const source = sourceAt(workspace, origin);
  const isFile = maker.inputs?.some((input) => input.kind === 'file' && placeId(input.origin) === placeId(origin));
  const start = origin.start + Number(/^["']/.test(source));
  return isFile && !source.includes('=') ? { file: origin.file, start, end: start } : undefined;
}

/** Where a user tells Reloader to restart it for this Secret. With the old name, a new password would never arrive. */
function watchedBy(workspace: Workspace, { user: { source } }: Use, old: string): Origin[] {
  const { file } = source;
  const document = workspace.peek(file);
  return (document ? leavesOf(document) : []).flatMap(({ root, key, scalar: { span } }) => {
    if (root !== source.document || key?.value !== RELOAD_ANNOTATION) return [];
    const names = [...sourceAt(workspace, { ...span, file }).matchAll(/(?<![&\w.-])[\w.-]+/g)];
    return names
      .filter(([name]) => name === old)
      .map(({ index }) => ({ file, start: span.start + index, end: span.start + index + old.length }));
  });
}

/** A use from outside the Secret's build spells its name with the prefix, and a copy's with the namespace. */
function wordInUse(workspace: Workspace, use: Use, key: string | undefined, old: string): Origin {
  const { kind, name } = use.user;
  const origin = key === undefined ? use.nameAt : use.keyAt;
  if (!origin)
    throw refusal(
      `${kind} ${name} reads ${old} by default.`,
      `Write the key out at ${whereIs(workspace, use.at)} first.`,
    );
  const source = sourceAt(workspace, origin);
  const at = key === undefined && !/[{\n]/.test(source) ? source.lastIndexOf(old) : -1;
  const start = origin.start + at;
  const word = wordAt(workspace, origin, old) ?? (at >= 0 && { ...origin, start, end: start + old.length });
  if (word) return word;
  throw refusal(
    `${kind} ${name} uses it at ${whereIs(workspace, origin)}, but does not spell ${old}.`,
    'Write it out there first.',
  );
}
