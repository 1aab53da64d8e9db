// The `yaml` package's tokens, at a bounded cost, and with its lexer bent towards go-yaml, which the real tools use.
import type * as Yaml from 'yaml';
import { LimitExceeded, LIMITS, tooDeep } from '../limits';
import type { Span } from '../model';

export interface Tokens {
  readonly tokens: Yaml.CST.Token[];
  /** The package's tree has no positions for comments and tags. */
  readonly comments: Span[];
  readonly tags: Span[];
  /** Where each block scalar's header starts. */
  readonly headers: number[];
  /** True when a quote or a bracket was left open. */
  readonly unclosed: boolean;
}

type Step = (this: LexerState) => Generator<string, unknown>;

/** Private parts of the package's lexer. Its version is pinned, and tests hold the result against sops. */
interface LexerState {
  /** The least indentation that the next line needs to go on with the current value. */
  indentNext: number;
  flowLevel: number;
  pos: number;
  parseLineStart: Step;
  pushIndicators: Step;
  parseQuotedScalar: Step;
  parseFlowCollection: Step;
}

let loaded: typeof Yaml | undefined;

/** Most runs never need the package, and `parse` cannot wait for an `import()`. */
export function yamlPackage(): typeof Yaml {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= require('yaml') as typeof Yaml);
}

/** With `anyIndent`, lines within quotes and brackets need no indentation. A refusal points at `unusualAt`. */
export function tokenize(text: string, anyIndent: boolean, unusualAt: number): Tokens {
  if (text.length > LIMITS.unusualYamlBytes) throw tooLarge(unusualAt);
  const { CST, Lexer, Parser } = yamlPackage();
  const lexer = new Lexer();
  const state = lexer as unknown as LexerState;
  ignoreCommentIndent(state, text);
  allowLoneDash(state, text);
  if (anyIndent) {
    state.parseQuotedScalar = unindented(state.parseQuotedScalar);
    state.parseFlowCollection = unindented(state.parseFlowCollection);
  }

  const parser = new Parser();
  const tokens: Yaml.CST.Token[] = [];
  const comments: Span[] = [];
  const tags: Span[] = [];
  const headers: number[] = [];
  let [count, unclosed, isText] = [0, false, false];
  for (const lexeme of lexer.lex(text)) {
    if (++count > LIMITS.unusualYamlTokens) throw tooLarge(unusualAt);
    // The stack also holds the document and the value being read.
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep();
    if (!isText) {
      const span = { start: parser.offset, end: parser.offset + lexeme.length };
      if (lexeme.startsWith('#')) comments.push(span);
      if (lexeme.startsWith('!')) tags.push(span);
      if (lexeme.startsWith('|') || lexeme.startsWith('>')) headers.push(span.start);
      unclosed ||= lexeme === CST.FLOW_END || isOpenQuote(lexeme);
    }
    isText = !isText && lexeme === CST.SCALAR;
    for (const token of parser.next(lexeme)) tokens.push(token);
  }
  return { tokens: [...tokens, ...parser.end()], comments, tags, headers, unclosed };
}

function isOpenQuote(lexeme: string): boolean {
  if (lexeme.startsWith("'")) return !lexeme.slice(1).replaceAll("''", '').endsWith("'");
  return lexeme.startsWith('"') && !lexeme.slice(1).replace(/\\[^]/g, '').endsWith('"');
}

/** The package lets the indentation of a comment or an empty line decide where the scalar below it ends. */
function ignoreCommentIndent(state: LexerState, text: string): void {
  const step = state.parseLineStart;
  state.parseLineStart = function* () {
    const [needed, from] = [this.indentNext, this.pos];
    const next = yield* step.call(this);
    if ('#\r\n'.includes(text.charAt(this.pos)) && text.slice(from, this.pos).trim() === '') this.indentNext = needed;
    return next;
  };
}

/** In `[-]` the dash is text. */
function allowLoneDash(state: LexerState, text: string): void {
  const step = state.pushIndicators;
  state.pushIndicators = function* () {
    const isText = this.flowLevel > 0 && /^-[,\]}]/.test(text.slice(this.pos, this.pos + 2));
    return isText ? 0 : yield* step.call(this);
  };
}

function unindented(step: Step): Step {
  return function* () {
    const needed = this.indentNext;
    this.indentNext = 0;
    const next = yield* step.call(this);
    if (this.indentNext === 0) this.indentNext = needed;
    return next;
  };
}

function tooLarge(offset: number): LimitExceeded {
  return new LimitExceeded(
    "The YAML here is invalid or unusual, and the file is over Keyloupe's limit for that. Rewrite it, or split the file.",
    offset,
  );
}
