import { decode, type Bytes } from '../bytes';
import { effectsOf } from '../runtime/undecided';
import type { Command, Control, Node, Operand, Pipeline, Span, Tree } from '../syntax/tree';

export interface KeyReference {
  /** The key that Go looks up: `tls` for `.tls.crt`. */
  readonly key: string;
  /** The fields that follow it: `crt` for `.tls.crt`. */
  readonly rest: readonly string[];
  /** A missing key prints `<no value>` as a field, and nothing through index. */
  readonly form: 'field' | 'index';
  /** The whole reference: `$.tls.crt` or `index . "key"`. */
  readonly span: Span;
  /** The key alone, without its dot or quotes. */
  readonly keySpan: Span;
  /** Whether the template allows for its absence: it is tested, has a fallback, or is used only after a test of it. */
  readonly guarded: boolean;
}

type Found = { -readonly [Field in keyof KeyReference]: KeyReference[Field] };

/** What is known of a value: that it is the context itself, or the references that flow into it. */
interface Flow {
  readonly isRoot?: boolean;
  readonly sources: readonly Found[];
}

interface Place {
  readonly dot: Flow;
  readonly variables: Map<string, Flow>;
  /** The keys that an enclosing condition has tested. */
  readonly tested: ReadonlySet<string>;
}

const root: Flow = { isRoot: true, sources: [] };
const other: Flow = { sources: [] };
const tests = new Set(['and', 'or', 'not', 'coalesce', 'empty', 'all', 'any', 'compact', 'kindIs', 'typeIs']);

/** Every reference to a context key, in source order. Where dot may be something else, nothing is reported. */
export function keyReferences(tree: Tree): KeyReference[] {
  return new Finder(tree).references();
}

class Finder {
  private readonly found = new Map<number, Found>();
  /** The templates that are called with the context, and the keys tested around the call. */
  private readonly called = new Map<Bytes, ReadonlySet<string>>();
  private reassigned: ReadonlySet<string> = new Set();

  constructor(private readonly tree: Tree) {}

  references(): KeyReference[] {
    this.template(this.tree.body, new Set());
    for (const [name, tested] of this.called) this.template(this.tree.definitions.get(name) ?? [], tested);
    return [...this.found.values()].sort((a, b) => a.span.start - b.span.start);
  }

  private template(body: readonly Node[], tested: ReadonlySet<string>): void {
    this.reassigned = effectsOf(body).assigned;
    this.nodes(body, { dot: root, variables: new Map([['$', root]]), tested });
  }

  private nodes(nodes: readonly Node[], place: Place): void {
    for (const node of nodes) {
      if ('body' in node) this.control(node, { ...place, variables: new Map(place.variables) });
      else if ('pipeline' in node && node.pipeline) {
        const { isRoot } = this.pipeline(node.pipeline, place);
        if (node.kind === 'template' && isRoot && !this.called.has(node.name)) this.called.set(node.name, place.tested);
      }
    }
  }

  private control({ kind, pipeline, body, otherwise }: Control, place: Place): void {
    const subject = this.pipeline(pipeline, place);
    if (kind === 'range') pipeline.variables.forEach(({ name }) => place.variables.set(name, other));
    else guard(subject);
    const inner = kind === 'range' ? place : afterTesting(subject, place);
    const dot = kind === 'if' ? place.dot : kind === 'with' ? subject : other;
    this.nodes(body, { ...inner, dot, variables: new Map(place.variables) });
    const negates = pipeline.commands.some(
      ({ head }) => head.kind === 'function' && /^(not|empty|eq)$/.test(head.name),
    );
    this.nodes(otherwise, negates ? inner : place);
  }

  private pipeline({ commands, variables }: Pipeline, place: Place): Flow {
    let piped: Flow[] = [];
    for (const command of commands) piped = [this.command(command, piped, place)];
    const [flow = other] = piped;
    variables.forEach(({ name }) => place.variables.set(name, flow));
    return flow;
  }

  private command({ head, args, span }: Command, piped: readonly Flow[], place: Place): Flow {
    if (head.kind !== 'function') return this.operand(head, place);
    const flows = [...args.map((arg) => this.operand(arg, place)), ...piped];
    const [, key] = args;
    if (head.name === 'index' && flows[0]?.isRoot && key?.kind === 'string') {
      const keySpan = { start: key.span.start + 1, end: key.span.end - 1 };
      return this.record({ key: decode(key.value), rest: [], form: 'index', span, keySpan }, place);
    }
    if (head.name === 'default') flows.slice(1).forEach(guard);
    else if (head.name === 'ternary') flows.slice(2).forEach(guard);
    else if (tests.has(head.name)) flows.forEach(guard);
    return { sources: [...new Set(flows.flatMap(({ sources }) => sources))] };
  }

  private operand(operand: Operand, place: Place): Flow {
    switch (operand.kind) {
      case 'dot':
        return place.dot;
      case 'variable': {
        const flow = place.variables.get(operand.name) ?? other;
        return this.reassigned.has(operand.name) ? { sources: flow.sources } : flow;
      }
      case 'group':
        return this.pipeline(operand.pipeline, place);
      case 'fields': {
        const receiver = this.operand(operand.of, place);
        const [first, ...others] = operand.fields;
        if (!receiver.isRoot || !first) return receiver;
        const keySpan = { ...first.span, start: first.span.start + 1 };
        const rest = others.map(({ name }) => name);
        return this.record({ key: first.name, rest, form: 'field', span: operand.span, keySpan }, place);
      }
      default:
        return other;
    }
  }

  private record(reference: Omit<KeyReference, 'guarded'>, { tested }: Place): Flow {
    const found = { ...reference, guarded: tested.has(reference.key) };
    this.found.set(reference.keySpan.start, found);
    return { sources: [found] };
  }
}

function guard({ sources }: Flow): void {
  for (const source of sources) source.guarded = true;
}

function afterTesting(subject: Flow, place: Place): Place {
  return { ...place, tested: new Set([...place.tested, ...subject.sources.map(({ key }) => key)]) };
}
