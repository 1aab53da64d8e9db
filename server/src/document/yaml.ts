// YAML to our tree, through the `yaml` package. That package only parses: printing with it would reformat the file.
import { Composer, type CST, type ErrorCode, isAlias, isMap, isScalar, type ParsedNode, Parser } from 'yaml';
import { duplicateKeys } from './duplicates';
import { checkDepth, LimitExceeded, LIMITS, tooDeep } from './limits';
import { countBefore } from './lines';
import type { AliasNode, Comment, Entry, Node, Problem, ScalarNode, Span, Syntax } from './model';

// The package's own messages can quote the source, which may be a secret.
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'YAML does not allow a tab as indentation.',
  BAD_INDENT: 'This line is not indented like its neighbours.',
  BAD_DQ_ESCAPE: 'This backslash escape is not valid in double quotes; use single quotes.',
  BAD_SCALAR_START: 'A value that starts with this character must be quoted.',
  BLOCK_AS_IMPLICIT_KEY: 'A map cannot start here; check the indentation, or quote a value that holds ": ".',
  MISSING_CHAR: 'A quote, bracket, colon or space is missing here.',
  MULTILINE_IMPLICIT_KEY: 'A key must fit on one line; a colon may be missing.',
};

const STYLES = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
} as const;

export function parseYaml(text: string): Syntax {
  const tokens = [...new Parser().parse(text)];
  const builder = new TreeBuilder(text);
  for (const token of tokens) builder.collect(token, 0);
  builder.comments.sort((a, b) => a.span.start - b.span.start);

  const roots: Node[] = [];
  // Finding duplicates is quadratic in the package, and its pretty errors are costly.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  for (const document of composer.compose(tokens)) {
    for (const { code, pos } of document.errors) {
      if (code === 'RESOURCE_EXHAUSTION') throw tooDeep();
      builder.complain({ start: pos[0], end: pos[1] }, MESSAGES[code] ?? 'This is not valid YAML.');
    }
    roots.push(builder.build(document.contents, document.range[0]));
  }
  return { roots, comments: builder.comments, problems: builder.problems };
}

class TreeBuilder {
  readonly comments: Comment[] = [];
  readonly problems: Problem[] = [];
  private readonly tags: Span[] = [];
  private readonly anchors = new Map<string, { node: AliasNode['target']; size: number }>();
  private size = 0;

  constructor(private readonly text: string) {}

  complain(span: Span, message: string): void {
    this.problems.push({ kind: 'syntax', span, message });
  }

  /** Comments and tags have positions only among the tokens. */
  collect(token: CST.Token | null | undefined, depth: number): void {
    if (!token) return;
    checkDepth(depth);
    const all = (tokens: readonly CST.Token[] | undefined): void => tokens?.forEach((one) => this.collect(one, depth));
    if (token.type === 'comment' || token.type === 'tag') {
      const span = { start: token.offset, end: token.offset + token.source.length };
      if (token.type === 'tag') this.tags.push(span);
      else this.comments.push({ span, text: token.source.slice(1) });
    }
    if (token.type === 'document') {
      all(token.start);
      this.collect(token.value, depth);
    }
    if (token.type === 'block-scalar') all(token.props);
    if ('items' in token) {
      for (const item of token.items) {
        all(item.start);
        this.collect(item.key, depth + 1);
        all(item.sep);
        this.collect(item.value, depth + 1);
      }
    }
    if ('end' in token) all(token.end);
  }

  build(source: ParsedNode | null, fallback: number): Node {
    if (!source) return emptyAt(fallback);
    const sizeBefore = this.size++;
    const node = this.convert(source);
    if (this.size > LIMITS.nodes) {
      throw new LimitExceeded(`It has over ${LIMITS.nodes} values with aliases expanded, which is Keyloupe's limit.`);
    }
    // An anchor counts from its end, so an alias inside it finds nothing and no cycle can form.
    if (source.anchor && node.kind !== 'alias') this.anchors.set(source.anchor, { node, size: this.size - sizeBefore });
    return node;
  }

  private convert(source: ParsedNode): Node {
    const span = { start: source.range[0], end: source.range[1] };
    const tag = source.tag === undefined ? undefined : this.tagBefore(span.start);
    if (isAlias(source)) {
      const anchor = this.anchors.get(source.source);
      if (anchor) {
        this.size += anchor.size;
        return { kind: 'alias', span, target: anchor.node };
      }
      this.complain(span, 'No anchor of this name comes before this alias; quote a value that starts with "*".');
      return emptyAt(span.start);
    }
    if (isScalar(source)) {
      const style = STYLES[source.type ?? 'PLAIN'];
      if (this.text[span.end - 1] === '\n' && span.end > span.start)
        span.end -= this.text[span.end - 2] === '\r' ? 2 : 1;
      const scalar: ScalarNode = { kind: 'scalar', span, value: source.source, style };
      return tag ? { ...scalar, tag } : scalar;
    }
    const flow = source.flow === true;
    if (isMap(source)) {
      const entries = source.items.map((pair) => this.entry(pair.key, pair.value, span.start));
      this.problems.push(...duplicateKeys(entries).slice(0, LIMITS.problems));
      if (!flow) span.end = entries.at(-1)?.value.span.end ?? span.end;
      return { kind: 'map', span, flow, entries };
    }
    const items = source.items.map((item) => this.build(item, span.start));
    if (!flow) span.end = items.at(-1)?.span.end ?? span.end;
    return { kind: 'list', span, flow, items };
  }

  private entry(keySource: ParsedNode | null, value: ParsedNode | null, fallback: number): Entry {
    const built = this.build(keySource, fallback);
    const target = built.kind === 'alias' ? built.target : built;
    if (target.kind !== 'scalar') {
      this.complain(built.span, 'A key must be text; quote a value that starts with "{" or "[".');
    }
    const key = { ...(target.kind === 'scalar' ? target : emptyAt(0)), span: built.span };
    return { key, value: this.build(value, key.span.end) };
  }

  private tagBefore(offset: number): ScalarNode['tag'] {
    const span = this.tags[countBefore(this.tags, (tag) => tag.start < offset) - 1];
    return span && { name: this.text.slice(span.start, span.end), span };
  }
}

function emptyAt(offset: number): ScalarNode {
  return { kind: 'scalar', span: { start: offset, end: offset }, value: '', style: 'plain' };
}
