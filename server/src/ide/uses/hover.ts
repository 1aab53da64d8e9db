// The hover on a use: the value that it gets, and the file that gives it. Like any hover, it uses ready keys only.
import { isExternal, type MadeSecret, placeId, type SecretSymbol, type Use } from '../../analysis/references';
import { decodeBase64 } from '../../bytes';
import { groupBy } from '../../collections';
import type { Document } from '../../document';
import { Plaintext } from '../../keys';
import { valueAt as builtValueAt } from '../../kubernetes';
import { relative } from '../../paths';
import { envelopesIn, holdsSignedCiphertext, valueAt } from '../../protection/schemes';
import { listOf } from '../../workspace/action';
import type { Description } from '../../workspace/help';
import type { Workspace } from '../../workspace/workspace';
import { describeCiphertext, describeContent, wasAskedFor } from '../describe';
import { findSymbol } from './lookup';

const MOST_KEYS = 12;
const MOST_PLACES = 8;
const LONGEST_LINE = 80;

type Content = Pick<Description, 'value' | 'facts' | 'offers'>;

export async function describeUse(
  workspace: Workspace,
  document: Document,
  offset: number,
): Promise<Description | undefined> {
  const found = await findSymbol(workspace, document.path, offset);
  const [use] = found?.symbol.uses ?? [];
  if (!found || !use || found.document.text !== document.text) return undefined;
  const { symbol } = found;
  // A name that comes with one key stands for that value too.
  const key = symbol.key ?? (symbol.uses.every((one) => one.key === use.key) ? use.key : undefined);
  const names = listOf([...new Set(symbol.uses.flatMap(({ name }) => name ?? []))], 3);
  const title = [names && `Secret ${names}`, key].filter(Boolean).join(' › ');
  if (!title) return undefined;
  const content =
    key === undefined ? { facts: contents(workspace, symbol) } : await values(workspace, document, symbol, key);
  return { ...content, span: symbol.at, title, facts: [...content.facts, ...gaps(workspace, symbol, key)] };
}

function contents(workspace: Workspace, { secrets }: SecretSymbol): string[] {
  return byPlace(secrets, ({ nameAt }) => placeId(nameAt)).map(({ secret, where }) => {
    const keys = [...secret.values.keys(), ...(secret.hasAllKeys ? [] : ['keys that no file shows'])];
    return `${where ? `In ${where}, from` : 'From'} ${shown(workspace, secret.nameAt.file)}, with ${listOf(keys, MOST_KEYS)}.`;
  });
}

async function values(workspace: Workspace, document: Document, symbol: SecretSymbol, key: string): Promise<Content> {
  const { at, secrets } = symbol;
  const asked = wasAskedFor(workspace, document, at);
  const sources = await Promise.all(
    byPlace(
      secrets.filter((secret) => secret.values.has(key)),
      (secret) => placeId(secret.values.get(key)?.origin ?? secret.nameAt),
    ).map(async ({ secret, where }) => {
      const file = shown(workspace, (secret.values.get(key)?.origin ?? secret.nameAt).file);
      return { where: where ?? file, file, ...(await contentOf(workspace, secret, key, asked)) };
    }),
  );
  const [first, second] = sources;
  if (!first) return { facts: [] };
  // Show applies to this hover, and all else to the value in its own file.
  const offers = sources.flatMap((source) => source.offers ?? []);
  const show = offers
    .filter(({ command }) => command === 'showValue')
    .map((one) => ({ ...one, span: at, path: at.file }));
  const others = offers.filter(({ command }) => command !== 'showValue');
  if (!second)
    return { value: first.value, facts: [`From ${first.file}.`, ...first.facts], offers: [...show, ...others] };

  const isSame = sources.every(({ value }) => value && first.value?.equals(value));
  const width = Math.max(...sources.map(({ where }) => where.length)) + 2;
  const lines = sources.flatMap(({ where, value }) => (value ? `${where}:`.padEnd(width) + firstLine(value) : []));
  return {
    value: isSame ? first.value : lines.length > 0 ? new Plaintext(lines.join('\n')) : undefined,
    facts: sources.map(({ where, file, facts }) =>
      [where === file ? `From ${file}.` : `In ${where}, from ${file}.`, ...facts].join(' '),
    ),
    offers: show.slice(0, 1),
  };
}

async function contentOf(workspace: Workspace, secret: MadeSecret, key: string, asked: boolean): Promise<Content> {
  const { maker, values, nameAt } = secret;
  const { origin = nameAt, value } = values.get(key) ?? {};
  if (!value) return { facts: [`The ${maker.kind} ${maker.name} supplies the value in the cluster.`] };
  const input = maker.inputs?.find((one) => one.kind === 'file' && placeId(one.origin) === placeId(origin));
  const document = workspace.peek(input?.file ?? value.span.file);
  // A generator's key stands for a whole file, or for a line that ends in its ciphertext.
  const offset = input ? document && wholeValueIn(workspace, document) : value.span.end;
  const found = document && offset !== undefined ? valueAt(workspace, document, offset) : undefined;
  if (document && found?.value.encrypted) {
    const { offers = [], ...content } = await describeCiphertext(workspace, document, found, asked);
    return { ...content, offers: offers.map((offer) => ({ ...offer, path: document.path })) };
  }
  if (maker.kind !== 'Secret') return { facts: [`The ${maker.kind} ${maker.name} makes the value from a template.`] };
  if (value.kind !== 'scalar' || value.opaque)
    return { facts: input?.file ? [`The value is the whole of ${shown(workspace, input.file)}.`] : [] };
  const decoded = builtValueAt(maker.value, 'data', key) === value ? decodeBase64(value.value) : undefined;
  if (holdsSignedCiphertext(decoded?.toString() ?? ''))
    return { facts: ['The value is a SOPS file. Preview its Secret to read it.'] };
  const content = describeContent(workspace, new Plaintext(decoded ?? value.value), origin, asked);
  return { ...content, facts: [...content.facts, 'It is not encrypted.'] };
}

function wholeValueIn(workspace: Workspace, document: Document): number | undefined {
  return document.format === 'binary' ? envelopesIn(workspace, document)[0]?.envelope.values[0]?.span.end : undefined;
}

/** What is said for the clusters in which the use finds no value. */
function gaps(workspace: Workspace, { uses }: SecretSymbol, key: string | undefined): string[] {
  const told = groupBy(uses, (use) => gapOf(workspace, use, key));
  return [...told].flatMap(([gap, same]) => {
    if (gap === undefined) return [];
    const clusters = told.size > 1 ? clustersOf(same) : undefined;
    return clusters ? `In ${clusters}: ${gap}` : gap;
  });
}

function gapOf(workspace: Workspace, use: Use, key: string | undefined): string | undefined {
  const { secrets, variables, name, at } = use;
  if (secrets.length > 0) {
    if (key === undefined || secrets.some(({ values }) => values.has(key))) return undefined;
    return secrets.every(({ hasAllKeys }) => hasAllKeys)
      ? `The Secret has no key ${key}.`
      : `No file shows the key ${key}, but the Secret gets more keys in the cluster.`;
  }
  if (variables) {
    const origin = variables.defined.get(key ?? '')?.origin;
    if (origin) return `It is no secret: ${shown(workspace, origin.file)} defines it in clear.`;
    if (variables.isOff) return 'Flux substitutes nothing here.';
    return `None of the ${variables.areAllVisible ? "Kustomization's sources" : 'sources in this repository'} defines it.`;
  }
  if (name === undefined) return 'Its name is not known.';
  return isExternal(workspace.repositoryOf(at.file), use)
    ? 'It is listed as external, so it is made outside this repository.'
    : 'Nothing in this repository makes this Secret here. A chart, an operator or a person may.';
}

/** One Secret for each place. Where there are several, `where` names the clusters that get each. */
function byPlace(
  secrets: readonly MadeSecret[],
  placeOf: (secret: MadeSecret) => string,
): { secret: MadeSecret; where: string | undefined }[] {
  const groups = [...groupBy(secrets, placeOf).values()].slice(0, MOST_PLACES);
  return groups.map((same) => ({ secret: same[0], where: groups.length > 1 ? clustersOf(same) : undefined }));
}

function clustersOf(placed: readonly Pick<Use, 'site'>[]): string | undefined {
  return listOf([...new Set(placed.flatMap(({ site }) => site.cluster?.name ?? []))], 3) || undefined;
}

function firstLine(value: Plaintext): string {
  const text = value.text()?.trimEnd() ?? '';
  const line = text.split('\n', 1).join('').slice(0, LONGEST_LINE);
  return line.length < text.length ? `${line} …` : line;
}

function shown(workspace: Workspace, file: string): string {
  return relative(workspace.repositoryOf(file).root, file);
}
