// What the rules about Secrets and their users have in common.
import { groupBy } from '../../collections';
import { type MadeSecret, type SecretIndex, secretIndexOf, type Use } from '../../analysis/references';
import { graphOf } from '../../deploy';
import { type Address, type Document, entriesOf, itemsOf, type Node, type Path, rootAt } from '../../document';
import type { Origin, Scalar, Value } from '../../kubernetes';
import { relative } from '../../paths';
import { mayRefer, isKustomizationFile, type Repository } from '../../repository';
import { listOf } from '../../workspace/action';
import {
  editFix,
  type Fix,
  type NotChecked,
  type Related,
  type Report,
  type RuleContext,
  type Severity,
  type Subject,
} from '../rule';
import { graphFor, merged, relatedAt } from '../shared/flux';

// One patch can put a name into every namespace, and mending it mends them all. Each level counts by itself, so
// that warnings never crowd out an error.
const MOST_IN_ONE_PLACE = 3;

/** Undefined when the index has nothing to say about this text. */
export function indexFor(context: RuleContext): SecretIndex | undefined {
  const { document, envelopes, repository } = context;
  const isConcerned = envelopes.length > 0 || isKustomizationFile(document.path) || mayRefer(document.text);
  return isConcerned && graphFor(context) ? secretIndexOf(repository) : undefined;
}

export const withMaker: Subject = (context) => !!indexFor(context)?.secretsIn(context.document.path).length;
export const withUse: Subject = (context) => !!indexFor(context)?.usesIn(context.document.path).length;

/** The Secrets that this file makes, once for each way that it is built. */
export function secretsMadeIn(context: RuleContext): MadeSecret[] {
  const { path } = context.document;
  return (indexFor(context)?.secretsIn(path) ?? []).filter(({ maker }) => maker.source.file === path);
}

/**
 * Judges each use that is written in the file. A place that several clusters build is reported once, and names the
 * clusters when only some have the fault.
 */
export function judgeUses(
  context: RuleContext,
  judge: (use: Use, index: SecretIndex) => Report | NotChecked | undefined,
  placeOf = (use: Use): Origin | undefined => use.at,
): (Report | NotChecked)[] {
  const index = indexFor(context);
  const { path } = context.document;
  const own = (index?.usesIn(path) ?? []).filter((use) => placeOf(use)?.file === path);
  const verdicts = new Map(own.map((use) => [use, index && judge(use, index)]));
  if (![...verdicts.values()].some(Boolean)) return [];
  const results = [...groupBy(own, (use) => placeOf(use)?.start).values()].flatMap((uses) => {
    const judged = uses.flatMap((use) => {
      const result = verdicts.get(use);
      return result ? { use, result } : [];
    });
    const failing = clustersOf(judged.filter(({ result }) => 'span' in result).map(({ use }) => use));
    const isPartial = failing.length > 0 && failing.length < clustersOf(uses).length;
    return judged.map(({ use, result }) => {
      if (!('span' in result)) return result;
      const message = isPartial ? `In ${listOf(failing)}: ${result.message}` : result.message;
      return { about: [use.name, use.key, isPartial && failing], ...result, message };
    });
  });
  const byPlace = groupBy(
    merged(results.filter((one) => 'span' in one)),
    ({ span, severity }) => `${span.start} ${severity}`,
  );
  const reports = [...byPlace.values()].flatMap((all) => all.slice(0, MOST_IN_ONE_PLACE));
  return [...reports, ...results.filter((one) => 'notChecked' in one)];
}

function clustersOf(uses: readonly Use[]): string[] {
  return [...new Set(uses.flatMap(({ site }) => site.cluster?.name ?? []))];
}

/** What no cluster gets cannot fail in one, where the repository has clusters. */
export function isApplied(repository: Repository, { site }: Pick<Use, 'site'>): boolean {
  return site.cluster !== undefined || graphOf(repository).clusters.length === 0;
}

export function severityOf(repository: Repository, use: Use): Severity {
  return use.isCertain && isApplied(repository, use) ? 'error' : 'warning';
}

export function qualified({ name, namespace }: Pick<Use, 'name' | 'namespace'>): string {
  return namespace ? `${namespace}/${name}` : `${name}`;
}

export function fileOf({ root }: Repository, { maker }: MadeSecret): string {
  return relative(root, maker.source.file);
}

export function madeHere(secret: MadeSecret): Related {
  return relatedAt(secret.nameAt, `The Secret ${qualified(secret)} is made here`);
}

/** Where a built value stands in the file, unless it is inside a string, as an inline patch is. */
export function writtenAt(document: Document, { span, kind }: Value): (Address & { node: Node }) | undefined {
  const root = rootAt(document, span.start);
  const search = (node: Node | undefined, path: Path): (Address & { node: Node }) | undefined => {
    if (!node || node.kind === 'alias' || span.start < node.span.start || span.start > node.span.end) return undefined;
    if (node.kind === kind && node.span.start === span.start) return { root, path, node };
    const children = [
      ...itemsOf(node).entries(),
      ...entriesOf(node).map(({ key, value }) => [key.value, value] as const),
    ];
    return children.flatMap(([step, child]) => search(child, [...path, step]) ?? [])[0];
  };
  return span.file === document.path ? search(document.roots[root], []) : undefined;
}

/** No fix where the file says something else than the build, or where aliases repeat the text. */
export function changeTo(
  { document }: RuleContext,
  { value, span }: Pick<Scalar, 'value' | 'span'>,
  text: string,
): Fix[] {
  const written = span.file === document.path ? document.text.slice(span.start, span.end) : '';
  const at = written.indexOf(value);
  const isAnchored = /&\S+\s+$/.test(document.text.slice(Math.max(0, span.start - 80), span.start));
  if (at < 0 || written.length > value.length + 2 || isAnchored) return [];
  const start = span.start + at;
  return [editFix(`Change it to ${text}`, document, [{ span: { start, end: start + value.length }, text }])];
}
