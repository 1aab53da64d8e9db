// What the rules that follow Flux have in common.
import type { Document, Path, Span } from '../../document';
import { type Applier, type Graph, graphOf, isWorthFollowing, type Placement } from '../../deploy';
import { type Origin, originAt } from '../../kubernetes';
import type { Related, Report, RuleContext } from '../rule';

const MOST_RELATED = 10;

/** Undefined when the graph has nothing to say: the text is not that of the repository's file, or there is no secret. */
export function graphFor({ document, repository, source }: RuleContext): Graph | undefined {
  const isCurrent = source !== 'built' && repository.files.text(document.path) === document.text;
  return isCurrent && isWorthFollowing(repository, document.text) ? graphOf(repository) : undefined;
}

/** A quick test that spares other files the graph. */
function mayDeclareKustomization({ text }: Document): boolean {
  return text.includes('fluxcd.');
}

/** The Flux Kustomizations written in this file, once for each way that they are built. */
export function kustomizationsIn(context: RuleContext): Applier[] {
  const graph = mayDeclareKustomization(context.document) ? graphFor(context) : undefined;
  return (graph?.appliersDeclaredIn(context.document.path) ?? []).filter(({ kind }) => kind === 'flux');
}

/** SOPS content that it is up to Flux to decrypt. An operator's own resource, such as a SopsSecret, is not. */
export function isForFlux({ encrypted, applier, role, object }: Placement): boolean {
  const isOwnKind = /sops/i.test(`${object?.kind} ${object?.group}`);
  return encrypted && applier.kind === 'flux' && role !== 'config-map-input' && !isOwnKind;
}

/** The first of these fields that the Kustomization's own file sets; a patch may have set the others. */
export function spanOf({ object, origin }: Applier, ...paths: readonly Path[]): Span {
  const candidates = object
    ? [...paths, ['metadata', 'name'], ['kind']].map((path) => originAt(object.value, ...path))
    : [];
  return candidates.find(({ file }) => file === object?.source.file) ?? { start: origin.start, end: origin.start };
}

export function relatedAt({ file, start, end }: Origin, message: string): Related {
  return { path: file, span: { start, end }, message };
}

/** Each cluster may have its own Kustomization of one name, in a file of one name. */
export function nameWithCluster({ name, cluster }: Applier): string {
  return cluster ? `${name} in ${cluster.name}` : name;
}

export function relatedFiles(placements: readonly Placement[], message: string): Related[] {
  const origins = new Map(
    placements.map(({ file, object }) => {
      const origin = object && originAt(object.value, 'kind');
      return [file, origin?.file === file ? origin : { file, start: 0, end: 0 }];
    }),
  );
  return [...origins.values()].slice(0, MOST_RELATED).map((origin) => relatedAt(origin, message));
}

/** Such as `1 encrypted file`. */
export function countFiles(placements: readonly Placement[]): string {
  const count = new Set(placements.map(({ file }) => file)).size;
  return `${count} encrypted file${count === 1 ? '' : 's'}`;
}

/** A base that several clusters build has the same fault in each. It is reported once, with all their locations. */
export function merged(reports: readonly Report[]): Report[] {
  if (reports.length === 0) return [];
  const byPlace = new Map<string, Report>();
  for (const report of reports) {
    const key = `${report.span.start} ${report.severity} ${report.message}`;
    const all = [...(byPlace.get(key)?.related ?? []), ...(report.related ?? [])];
    const related =
      all.length > 1 ? [...new Map(all.map((one) => [`${one.span.start} ${one.path}`, one])).values()] : all;
    const span = { start: report.span.start, end: report.span.end };
    byPlace.set(key, { ...report, span, related: related.length > 0 ? related.slice(0, MOST_RELATED) : undefined });
  }
  return [...byPlace.values()];
}
