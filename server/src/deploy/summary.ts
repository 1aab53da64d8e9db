// What the graph needs of each file, cached by content.
import { type Document, type Entry, isNull, mergedEntriesOf, parse, type Span, textAt } from '../document';
import type { Files } from '../repository/files';
import { mayRefer } from '../repository/relevance';
import { mentionsSops } from '../schemes/sops';
import type { SopsMarker } from './model';
import { siftValues } from './sift';
import { IDENTITY_FIELDS, type Origin, type Scalar, toValue, type Value } from '../kubernetes';

export type Depth =
  /** Keeps of a workload only what may refer to a secret. */
  | 'manifest'
  | 'whole'
  /** Keeps the text, and does not parse it. */
  | 'text'
  /** Tells whether and how it is encrypted, and keeps the text only if it is. */
  | 'marker'
  /** Keeps the text only of a file that can matter, and does not parse it. */
  | 'glance';

export interface Summary {
  readonly state: 'read' | 'workloads' | 'unreadable' | 'missing';
  /** Where it is unreadable for its syntax, and so for any tool. */
  readonly malformedAt?: Span;
  readonly text: string;
  readonly documents: readonly Value[];
  readonly encrypted: boolean;
  readonly marker: SopsMarker | undefined;
}

const DEPTHS: readonly Depth[] = ['manifest', 'whole', 'text', 'marker', 'glance'];
const MISSING: Summary = { state: 'missing', text: '', documents: [], encrypted: false, marker: undefined };
const WORKLOADS: Summary = { ...MISSING, state: 'workloads' };
const UNPARSED: Summary = { ...MISSING, state: 'read' };
const MARKERS = { yaml: 'mac: ENC[', json: '"mac": "ENC[', dotenv: 'sops_mac=ENC[', ini: '[sops]' } as const;

const MODELLED_KIND = new RegExp(
  '^(Secret|SealedSecret|SopsSecret|ConfigMap|Paas\\w*|Namespace|ServiceAccount|(Cluster)?Role(Binding)?|' +
    'CustomResourceDefinition|Kustomization|(Git|OCI)Repository|Bucket|ExternalArtifact|FluxInstance|ResourceSet|ArtifactGenerator|' +
    'Application(Set)?|AppProject|\\w*List)$',
);
// Workloads and Helm releases matter only when they are encrypted or install a controller.
const MODELLED_WORD = /ENC\[|\+argocd:skip|kustomize-controller|sealed-secrets|flux-instance|flux2|^ +instance:\s*$/m;

// These tell where a chart looks for Secrets, and which further values may name some.
const CHART_SETTING = /targetNamespace|clusterResourceNamespace|valuesFrom/;

export class SummaryCache {
  private readonly byDepth = new Map(DEPTHS.map((depth) => [depth, new Map<string, Summary>()]));

  private listing: ReadonlySet<string> = new Set();

  /** With `trusted`, a summary that is already here is returned without reading the file again. */
  get(files: Files, path: string, depth: Depth, trusted = false): Summary {
    const summaries = this.byDepth.get(depth);
    const known = summaries?.get(path);
    if (known && trusted) return known;
    const summary = summarize(files, path, depth, known);
    summaries?.set(path, summary);
    return summary;
  }

  /**
   * Reads an edited file again. True when a graph that was built with this cache is stale, if only in its positions.
   */
  refresh(files: Files, path: string): boolean {
    const depths = DEPTHS.filter((depth) => this.byDepth.get(depth)?.has(path));
    const differing = depths.filter(
      (depth) => !isSame(this.get(files, path, depth, true), this.get(files, path, depth)),
    );
    const isParsed = depths.includes('manifest') || depths.includes('whole');
    const isStale = differing.some((depth) => depth !== 'glance' || !isParsed);
    return isStale || !this.listing.has(path) || files.kindOf(path) !== 'file';
  }

  /** Ends a build: notes which files there were, and drops those that it did not read. */
  retain(listing: ReadonlySet<string>, isNeeded: (path: string, depth: Depth) => boolean): void {
    this.listing = listing;
    for (const [depth, summaries] of this.byDepth) {
      for (const path of summaries.keys()) if (!isNeeded(path, depth)) summaries.delete(path);
    }
  }
}

function summarize(files: Files, path: string, depth: Depth, known: Summary | undefined): Summary {
  let unparsed: Summary | undefined;
  const document = files.document(path, (text) => {
    if (known?.text && known.text === text) unparsed = known;
    else if (depth === 'text') unparsed = { ...UNPARSED, text, ...detectSops(text) };
    else if (depth === 'marker') unparsed = { ...UNPARSED, text: mentionsSops(text) ? text : '', ...detectSops(text) };
    else if (depth === 'glance') unparsed = holdsOnlyWorkloads(text) ? WORKLOADS : { ...UNPARSED, text };
    return !unparsed;
  });
  if (!document) return unparsed ?? MISSING;
  // kustomize reads YAML whatever the file is called.
  const { text, format, encoding } = document;
  const isYaml = format === 'yaml' || format === 'json' || text === '';
  const syntax = isYaml ? document : parse(path, text, { format: 'yaml', encoding });
  if (depth === 'manifest' && (text !== '' || syntax.problems.length === 0) && holdsOnlyWorkloads(text))
    return workloadsIn(syntax);
  const documents = valuesOf(syntax, ({ start, end }) => ({ file: path, start, end }));
  const { encrypted, marker } = detectSops(text);
  if (documents) return { state: 'read', text, documents, encrypted, marker };
  return { ...unreadable(syntax.problems), text, encrypted, marker };
}

function unreadable(problems: Document['problems']): Summary {
  return { ...MISSING, state: 'unreadable', malformedAt: problems.find(({ kind }) => kind === 'syntax')?.span };
}

/** Most of a repository is these. An outline stays the same through most edits, and so does the graph. */
function workloadsIn({ path: file, text, roots, problems }: Document): Summary {
  const locate = ({ start, end }: Span): Origin => ({ file, start, end });
  if (problems.length > 0) return unreadable(problems);
  const documents = roots.map((root) => {
    const { start, end } = root.span;
    const own = text.slice(start, end);
    if (root.kind !== 'map' || mayRefer(own) || CHART_SETTING.test(own))
      return toValue(textAt(root, 'kind') === 'HelmRelease' ? siftValues(text, root) : root, locate);
    const entries = mergedEntriesOf(root).filter(isIdentityField);
    return toValue({ ...root, span: { start, end: start }, entries }, locate);
  });
  return { ...WORKLOADS, documents };
}

export function isIdentityField({ key }: Entry): boolean {
  return IDENTITY_FIELDS.some((field) => field === key.value);
}

function valuesOf(document: Document, locate: (span: Span) => Origin): Value[] | undefined {
  return document.problems.length > 0 ? undefined : document.roots.map((root) => toValue(root, locate));
}

/** True when each document is plainly a manifest of a kind that neither holds, applies nor guards a secret. */
function holdsOnlyWorkloads(text: string): boolean {
  if (MODELLED_WORD.test(text)) return false;
  return text.split(/^---/m).every((part) => {
    const kind = /^kind: +["']?(\w+)["']?[ \t]*(#.*)?\r?$/m.exec(part)?.[1];
    if (kind === undefined) return !/^[ \t]*[^#\s]/m.test(part);
    return !MODELLED_KIND.test(kind) && /^apiVersion:/m.test(part) && /^metadata:/m.test(part);
  });
}

export function detectSops(text: string): Pick<Summary, 'encrypted' | 'marker'> {
  const encrypted = /mac["']?[ \t]*[:=][ \t]*["']?ENC\[/.test(text);
  const markers = Object.keys(MARKERS) as SopsMarker[];
  return { encrypted, marker: encrypted ? markers.find((marker) => text.includes(MARKERS[marker])) : undefined };
}

function isSame(before: Summary, after: Summary): boolean {
  const content = ({ state, malformedAt, encrypted, marker, documents, text }: Summary): string =>
    JSON.stringify([state, malformedAt, encrypted, marker, documents.length > 0 ? documents : text]);
  return before === after || content(before) === content(after);
}

export function isEmpty(value: Value): boolean {
  return isNull(value) || (value.kind === 'map' && value.entries.length === 0);
}

const inlineCache = new WeakMap<Scalar, readonly Value[] | undefined>();

/** Parses YAML that is held in a string, such as a patch. Undefined when it is not valid. */
export function parseInline(holder: Scalar, textOf: (file: string) => string): readonly Value[] | undefined {
  if (!inlineCache.has(holder)) {
    const locate = holder.style === 'literal' ? blockLocator(holder, textOf(holder.span.file)) : () => holder.span;
    inlineCache.set(holder, valuesOf(parse(holder.span.file, holder.value, { format: 'yaml' }), locate));
  }
  return inlineCache.get(holder);
}

/** A literal block keeps its lines and loses only indentation, however deep it is nested in other blocks. */
function blockLocator({ span, value }: Scalar, text: string): (inner: Span) => Origin {
  const written = text.slice(span.start, span.end).split('\n');
  const offsets: number[] = [];
  let start = span.start + (written[0]?.length ?? 0) + 1;
  for (const [at, line] of value.split('\n').entries()) {
    const outer = written[at + 1] ?? '';
    const indent = outer.search(/\S|$/) - line.search(/\S|$/);
    for (let column = 0; column <= line.length; column++) offsets.push(start + Math.min(indent + column, outer.length));
    start += outer.length + 1;
  }
  const outerOffset = (offset: number): number => Math.min(offsets[offset] ?? span.end, span.end);
  return (inner) => ({ file: span.file, start: outerOffset(inner.start), end: outerOffset(inner.end) });
}
