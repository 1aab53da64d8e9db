// YAML to our tree, through the `yaml` package. That package only parses: printing with it would reformat the file.
import type { ErrorCode, ParsedNode, Scalar, YAMLError } from 'yaml';
import { tooDeep } from '../limits';
import { countBefore, lineStart, startsLine } from '../lines';
import type { Entry, Node, ScalarNode, Span, Syntax } from '../model';
import { propertiesStart } from '../source';
import { applyEdits } from '../text-edit';
import { unescapeDouble } from './scalars';
import { tokenize, type Tokens, yamlPackage } from './tokens';
import { emptyAt, scalar, Tree } from './tree';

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
const UNCLOSED = 'A [ or { before this point is not closed.';

const STYLES = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
} as const;

/** A line that ends with a key or a dash, and perhaps an anchor and a tag. The group is what stands before that. */
const AWAITS_VALUE = /^([ -]*)(?:(?:"[^"]*"|'[^']*'|[^ #-][^#]*):|-)(?: +[&!]\S*){0,2}$/;

/** `unusualAt` is the place to blame if the file is too large for this slow way. */
export function parseWithLibrary(text: string, unusualAt = 0): Syntax {
  const strict = tokenize(text, false, unusualAt);
  const joined = joinHeaders(text, strict.headers);
  if (joined !== text) return parseWithLibrary(joined, unusualAt);
  if (!strict.unclosed) return compose(text, strict);
  // go-yaml lets quotes and brackets run on at any indentation. Where that is no cure, the strict reading recovers better.
  const loose = compose(text, tokenize(text, true, unusualAt));
  return loose.problems.some(({ kind }) => kind === 'syntax') ? compose(text, strict) : loose;
}

/** go-yaml takes a block's header at the indentation of its key or dash, further down. Moving it up keeps all offsets. */
function joinHeaders(text: string, headers: readonly number[]): string {
  const edits = headers.flatMap((header) => {
    if (!startsLine(text, header)) return [];
    const line = lineStart(text, header);
    let end = line;
    while (end > 0 && ' \r\n'.includes(text.charAt(end - 1))) end--;
    const indent = AWAITS_VALUE.exec(text.slice(lineStart(text, end), end))?.[1];
    if (indent === undefined || text.slice(line, header) !== ' '.repeat(indent.length)) return [];
    return [{ span: { start: end, end: line }, text: ' '.repeat(line - end) }];
  });
  return applyEdits(text, edits);
}

function compose(text: string, { tokens, comments, tags }: Tokens): Syntax {
  const builder = new TreeBuilder(text, tags);
  const { Composer } = yamlPackage();
  // Finding duplicates is quadratic in the package, and its pretty errors are costly.
  const composer = new Composer({
    schema: 'failsafe',
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
  });
  const roots: Node[] = [];
  withoutStackTraces(() => {
    for (const document of composer.compose(tokens)) {
      for (const { code, pos, message } of document.errors.filter((error) => !goYamlAccepts(error, text))) {
        if (code === 'RESOURCE_EXHAUSTION') throw tooDeep();
        const isUnclosed = code === 'BAD_INDENT' && message.startsWith('Flow ');
        builder.complain(
          { start: pos[0], end: pos[1] },
          isUnclosed ? UNCLOSED : (MESSAGES[code] ?? 'This is not valid YAML.'),
        );
      }
      roots.push(builder.build(document.contents, document.range[0], 0));
    }
  });
  return {
    roots,
    comments: comments.map((span) => ({ span, text: text.slice(span.start + 1, span.end) })),
    problems: builder.tree.problems,
  };
}

/** A template can give tens of thousands of errors, and their traces would cost more than the parse. */
function withoutStackTraces(action: () => void): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    action();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function goYamlAccepts({ code, message, pos }: YAMLError, text: string): boolean {
  if (code === 'BAD_DQ_ESCAPE') return text.startsWith("\\'", pos[0]);
  return message.startsWith('Comments must be separated');
}

class TreeBuilder {
  readonly tree = new Tree();

  constructor(
    private readonly text: string,
    private readonly tags: readonly Span[],
  ) {}

  complain({ start, end }: Span, message: string): void {
    this.tree.report({ kind: 'syntax', span: this.spanOf(start, end), message });
  }

  build(source: ParsedNode | null, fallback: number, depth: number): Node {
    this.tree.count(depth);
    if (!source) return emptyAt(Math.min(fallback, this.text.length));
    const node = this.convert(source, depth);
    if (source.anchor && node.kind !== 'alias') this.tree.anchors.set(source.anchor, node);
    return node;
  }

  private convert(source: ParsedNode, depth: number): Node {
    const { isAlias, isMap, isScalar } = yamlPackage();
    const span = this.spanOf(source.range[0], source.range[1]);
    if (isAlias(source)) {
      const alias = this.tree.alias(source.source, span, depth);
      if (alias) return alias;
      this.complain(span, 'No anchor of this name comes before this alias; quote a value that starts with "*".');
      return emptyAt(span.start);
    }
    if (isScalar(source)) {
      const node = convertScalar(this.text, source, span);
      const tag = source.tag === undefined ? undefined : this.tagBefore(span.start);
      return tag ? { ...node, tag } : node;
    }
    const flow = source.flow === true;
    if (isMap(source)) {
      const entries = source.items.map((pair) => this.entry(pair.key, pair.value, span.start, depth + 1));
      if (flow) return this.tree.map(span, flow, entries);
      const end = entries.at(-1)?.value.span.end ?? span.end;
      return this.tree.map(this.spanOf(propertiesStart(this.text, span.start), end), flow, entries);
    }
    const items = source.items.map((item) => this.build(item, span.start, depth + 1));
    return this.tree.list(flow ? span : this.spanOf(span.start, items.at(-1)?.span.end ?? span.end), flow, items);
  }

  private entry(keySource: ParsedNode | null, value: ParsedNode | null, fallback: number, depth: number): Entry {
    const built = this.build(keySource, fallback, depth);
    const target = built.kind === 'alias' ? built.target : built;
    if (target.kind !== 'scalar') {
      this.complain(built.span, 'A key must be text; quote a value that starts with "{" or "[".');
    }
    const key = { ...(target.kind === 'scalar' ? target : emptyAt(0)), span: built.span };
    return { key, value: this.build(value, key.span.end, depth) };
  }

  /** After an error, the package's ranges can run backwards or past the end. */
  private spanOf(from: number, to: number): Span {
    const start = Math.max(0, Math.min(from, this.text.length));
    return { start, end: Math.max(start, Math.min(to, this.text.length)) };
  }

  private tagBefore(offset: number): ScalarNode['tag'] {
    const span = this.tags[countBefore(this.tags, (tag) => tag.start < offset) - 1];
    return span && { name: this.text.slice(span.start, span.end), span };
  }
}

function convertScalar(text: string, source: Scalar.Parsed, { start, end }: Span): ScalarNode {
  const style = STYLES[source.type ?? 'PLAIN'];
  const written = text.slice(start, end);
  let value = source.source;
  // The package and go-yaml differ on \' and on an empty line after an escaped line break.
  if (style === 'double' && /\\'|\\\r?\n[ \t]*\r?\n/.test(written))
    value = unescapeDouble(written.slice(1, -1)) ?? value;
  // go-yaml adds no line break to a block that the file ends without one.
  const isBlock = style === 'literal' || style === 'folded';
  if (isBlock && end === text.length && /[^ ]/.test(text.slice(lineStart(text, end)))) value = value.replace(/\n$/, '');
  const lastBreak = /\r?\n$/.exec(written.slice(-2))?.[0] ?? '';
  return scalar(start, end - lastBreak.length, value, style);
}
