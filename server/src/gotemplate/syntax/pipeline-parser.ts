import type { Bytes } from '../bytes';
import type { Token } from './lexer';
import { parseCharacter, parseNumber, unquote } from './literals';
import { ParseFailure, spanning, type Command, type Name, type Operand, type Pipeline, type Span } from './tree';

export const keywords = ['if', 'else', 'end', 'with', 'range', 'break', 'continue', 'define', 'template', 'block'];

const maxNesting = 200;
const constants: readonly Operand['kind'][] = ['bool', 'dot', 'nil', 'number', 'string'];

export class TooDeep extends ParseFailure {}

/** The position in a template's tokens, and the grammar inside one action. */
export class PipelineParser {
  /** The variables in scope. */
  variables = ['$'];
  private position = 0;
  private nesting = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly functions: ReadonlySet<string>,
  ) {}

  peek(): Token {
    const token = this.tokens[Math.min(this.position, this.tokens.length - 1)] as Token;
    if (token.kind === 'error') throw new ParseFailure(token.text, token.span);
    return token;
  }

  peekPastSpace(): Token {
    while (this.peek().kind === 'space') this.position++;
    return this.peek();
  }

  take(): Token {
    const token = this.peekPastSpace();
    this.position++;
    return token;
  }

  expect(kind: Token['kind'], what: string = kind): Token {
    const token = this.take();
    if (token.kind !== kind) throw new ParseFailure(`Expected ${what} here.`, token.span);
    return token;
  }

  nested<T>(span: Span, read: () => T): T {
    if (++this.nesting > maxNesting) throw new TooDeep('The template is nested too deeply to check.', span);
    const result = read();
    this.nesting--;
    return result;
  }

  string(token: Token): Bytes {
    const value = unquote(token.text);
    if (value === undefined) throw new ParseFailure('This string has an invalid escape.', token.span);
    return value;
  }

  /** Reads up to, but not including, the closing `}}` or `)`. */
  pipeline(opening: Span, maxVariables = 1): Pipeline {
    const first = this.peekPastSpace().span;
    const { variables, assigns } = this.declarations(maxVariables);
    const commands: Command[] = [];
    while (!this.atEnd()) {
      const command = this.command();
      if (commands.length > 0 && constants.includes(command.head.kind)) {
        throw new ParseFailure('Only a function can follow |.', command.head.span);
      }
      commands.push(command);
    }
    const last = commands.at(-1);
    if (!last) throw new ParseFailure('A value is missing here.', spanning(opening, this.peek().span));
    return { variables, assigns, commands, span: spanning(first, last.span) };
  }

  private atEnd(): boolean {
    return ['}}', ')'].includes(this.peekPastSpace().kind);
  }

  private declarations(maxVariables: number): Pick<Pipeline, 'variables' | 'assigns'> {
    const variables: Name[] = [];
    while (this.peekPastSpace().kind === 'variable') {
      const before = this.position;
      const { text: name, span } = this.take();
      const mark = this.take();
      if (mark.kind !== ',' && mark.kind !== '=' && mark.kind !== ':=') {
        this.position = before;
        break;
      }
      variables.push({ name, span });
      this.variables.push(name);
      if (mark.kind !== ',') return { variables, assigns: mark.kind === '=' };
      if (variables.length >= maxVariables) throw new ParseFailure('Too many variables are declared.', mark.span);
      if (this.peekPastSpace().kind !== 'variable') throw new ParseFailure('Expected a variable.', this.peek().span);
    }
    return { variables, assigns: false };
  }

  private command(): Command {
    const head = this.operand();
    const args: Operand[] = [];
    for (;;) {
      const separated = this.peek().kind === 'space';
      if (this.atEnd()) break;
      if (this.peek().kind === '|') {
        this.take();
        break;
      }
      if (!separated) throw unexpected(this.peek());
      args.push(this.operand());
    }
    return { head, args, span: spanning(head.span, (args.at(-1) ?? head).span) };
  }

  private operand(): Operand {
    const { kind, span } = this.peekPastSpace();
    const of: Operand = kind === 'field' ? { kind: 'dot', span: { ...span, end: span.start } } : this.term();
    const fields: Name[] = [];
    while (this.peek().kind === 'field') {
      const field = this.take();
      if (kind !== 'field' && constants.includes(of.kind)) throw unexpected(field);
      fields.push({ name: field.text.slice(1), span: field.span });
    }
    const last = fields.at(-1);
    return last ? { kind: 'fields', of, fields, span: spanning(span, last.span) } : of;
  }

  private term(): Operand {
    const token = this.take();
    const { text, span } = token;
    switch (token.kind) {
      case 'dot':
        return { kind: 'dot', span };
      case 'string':
        return { kind: 'string', value: this.string(token), span };
      case 'number':
      case 'character': {
        const value = token.kind === 'number' ? parseNumber(text) : parseCharacter(text);
        const message = token.kind === 'number' ? 'Bad number syntax.' : 'Single quotes hold one character; use ".';
        if (!value) throw new ParseFailure(message, span);
        return { kind: 'number', value, span };
      }
      case 'variable':
        if (!this.variables.includes(text)) throw new ParseFailure(`Variable ${text} is not defined.`, span);
        return { kind: 'variable', name: text, span };
      case 'identifier':
        if (text === 'nil') return { kind: 'nil', span };
        if (text === 'true' || text === 'false') return { kind: 'bool', value: text === 'true', span };
        if (keywords.includes(text)) throw unexpected(token);
        if (!this.functions.has(text)) throw new ParseFailure(`Function "${text}" is not defined.`, span, text);
        return { kind: 'function', name: text, span };
      case '(': {
        const pipeline = this.nested(span, () => this.pipeline(span));
        if (this.peek().kind !== ')') throw new ParseFailure('This parenthesis is not closed.', span);
        return { kind: 'group', pipeline, span: spanning(span, this.take().span) };
      }
      default:
        throw unexpected(token);
    }
  }
}

export function unexpected({ text, span }: Token): ParseFailure {
  return new ParseFailure(`Unexpected ${text} here.`, span);
}
