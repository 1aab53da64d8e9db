import { decode, encode, type Bytes } from '../bytes';
import { tokenize, type Token } from './lexer';
import { PipelineParser, unexpected } from './pipeline-parser';
import { ParseFailure, spanning, type Control, type Node, type Span, type Tree } from './tree';

/** Nodes, and the `else`, `end` or end of file that stopped them. */
interface Run {
  readonly nodes: Node[];
  readonly stop: Token;
}

/** Throws a ParseFailure at the first error, as Go does. */
export function parseTree(source: string, name: string, functions: ReadonlySet<string>): Tree {
  return new Parser(new PipelineParser(tokenize(source), functions)).tree(encode(name));
}

const isBlank = (nodes: readonly Node[]): boolean =>
  nodes.every((node) => node.kind === 'text' && /^\p{White_Space}*$/u.test(decode(node.text)));

class Parser {
  private readonly definitions = new Map<Bytes, readonly Node[]>();
  private loops = 0;

  constructor(private readonly input: PipelineParser) {}

  tree(name: Bytes): Tree {
    const { nodes, stop } = this.run(true);
    if (stop.kind !== 'eof') throw unexpected(stop);
    this.define(name, nodes, nodes[0]?.span ?? stop.span);
    return { body: this.definitions.get(name) ?? nodes, definitions: this.definitions };
  }

  private run(topLevel = false): Run {
    const nodes: Node[] = [];
    for (;;) {
      const token = this.input.take();
      if (token.kind === 'eof') return { nodes, stop: token };
      if (token.kind === 'text') {
        nodes.push({ kind: 'text', text: encode(token.text), span: token.span });
        continue;
      }
      const word = this.input.peekPastSpace();
      if (word.text === 'else' || word.text === 'end') return { nodes, stop: this.input.take() };
      if (word.text === 'define' && topLevel) this.definition();
      else nodes.push(this.action(token.span, word));
    }
  }

  private close(opening: Span): Span {
    return spanning(opening, this.input.expect('}}').span);
  }

  private end({ stop }: Run, keyword: Token): Span {
    if (stop.kind === 'eof') throw new ParseFailure(`This ${keyword.text} has no {{ end }}.`, keyword.span);
    if (stop.text !== 'end') throw unexpected(stop);
    return this.close(stop.span);
  }

  private action(opening: Span, { text }: Token): Node {
    switch (text) {
      case 'if':
      case 'with':
      case 'range':
        return this.input.nested(opening, () => this.control(text, opening));
      case 'break':
      case 'continue': {
        const { span } = this.input.take();
        if (this.loops === 0) throw new ParseFailure(`${text} is only allowed inside range.`, span);
        return { kind: text, span: this.close(opening) };
      }
      case 'template':
      case 'block':
        return this.invocation(opening);
      default:
        return { kind: 'action', pipeline: this.input.pipeline(opening), span: this.close(opening) };
    }
  }

  private control(kind: Control['kind'], opening: Span): Control {
    const keyword = this.input.take();
    const scope = this.input.variables.length;
    const pipeline = this.input.pipeline(keyword.span, kind === 'range' ? 2 : 1);
    this.close(opening);
    if (kind === 'range') this.loops++;
    const body = this.run();
    if (kind === 'range') this.loops--;
    const { nodes: otherwise, end } = this.otherwise(body, keyword);
    this.input.variables.length = scope;
    return { kind, pipeline, body: body.nodes, otherwise, span: spanning(opening, end) };
  }

  private otherwise(body: Run, keyword: Token): { nodes: Node[]; end: Span } {
    if (body.stop.text !== 'else') return { nodes: [], end: this.end(body, keyword) };
    const next = this.input.peekPastSpace();
    if (next.text === keyword.text && next.text !== 'range') {
      const chained = this.action(next.span, next);
      return { nodes: [chained], end: chained.span };
    }
    this.close(body.stop.span);
    const run = this.run();
    return { nodes: run.nodes, end: this.end(run, keyword) };
  }

  private invocation(opening: Span): Node {
    const keyword = this.input.take();
    const name = this.templateName();
    const isBlock = keyword.text === 'block';
    const pipeline = isBlock || this.input.peekPastSpace().kind !== '}}' ? this.input.pipeline(opening) : undefined;
    const span = this.close(opening);
    return { kind: 'template', name, pipeline, span: isBlock ? spanning(span, this.namedBody(name, keyword)) : span };
  }

  private definition(): void {
    const keyword = this.input.take();
    const name = this.templateName();
    this.close(keyword.span);
    this.namedBody(name, keyword);
  }

  private templateName(): Bytes {
    return this.input.string(this.input.expect('string', 'a quoted template name'));
  }

  private namedBody(name: Bytes, keyword: Token): Span {
    const outer = { variables: this.input.variables, loops: this.loops };
    this.input.variables = ['$'];
    this.loops = 0;
    const body = this.input.nested(keyword.span, () => this.run());
    this.input.variables = outer.variables;
    this.loops = outer.loops;
    const end = this.end(body, keyword);
    this.define(name, body.nodes, keyword.span);
    return end;
  }

  private define(name: Bytes, nodes: readonly Node[], span: Span): void {
    if (isBlank(this.definitions.get(name) ?? [])) this.definitions.set(name, nodes);
    else if (!isBlank(nodes)) throw new ParseFailure(`Template "${decode(name)}" is defined twice.`, span);
  }
}
