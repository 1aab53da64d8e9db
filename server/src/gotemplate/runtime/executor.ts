import { decode } from '../bytes';
import type { Dialect } from '../dialect';
import { show } from '../functions/format';
import type { Control, Node, Tree } from '../syntax/tree';
import { checkDepth } from './budget';
import { Evaluator, type Frame } from './evaluator';
import { at, fail } from './faults';
import { Output } from './output';
import { Scope } from './scope';
import { effectsOf } from './undecided';
import { dependingOn, int, isInt, isList, isMap, isUnknown, sortedEntries, truth, typeOf } from './values';
import type { Unknown, Value } from './values';

/** How a run of nodes ended early. An Unknown is a break or continue that may or may not have happened. */
type Jump = 'break' | 'continue' | Unknown | undefined;

/** Runs a template's nodes. */
export class Executor {
  readonly output = new Output();
  private readonly evaluator: Evaluator;
  private depth = 0;

  constructor(
    private readonly tree: Tree,
    private readonly dialect: Dialect,
  ) {
    this.evaluator = new Evaluator(dialect);
  }

  template(body: readonly Node[], dot: Value): void {
    this.nodes(body, { dot, scope: new Scope(dot) });
  }

  private nodes(nodes: readonly Node[], frame: Frame): Jump {
    checkDepth(++this.depth);
    this.evaluator.budget.spend(1 + nodes.length);
    let jump: Jump;
    for (const node of nodes) {
      jump = at(node.span, () => this.node(node, frame));
      if (jump) break;
    }
    this.depth--;
    return jump;
  }

  private node(node: Node, frame: Frame): Jump {
    switch (node.kind) {
      case 'break':
      case 'continue':
        return node.kind;
      case 'if':
      case 'with':
        return frame.scope.block(() => this.branch(node, frame));
      case 'range':
        return frame.scope.block(() => this.range(node, frame));
      case 'text':
        this.output.write(node.text);
        break;
      case 'action': {
        const value = this.evaluator.pipeline(node.pipeline, frame);
        if (node.pipeline.variables.length === 0) this.print(value);
        break;
      }
      case 'template': {
        const body = this.tree.definitions.get(node.name) ?? fail(`Template "${decode(node.name)}" is not defined.`);
        this.template(body, node.pipeline && this.evaluator.pipeline(node.pipeline, frame));
      }
    }
    return undefined;
  }

  private print(value: Value): void {
    if (isUnknown(value)) return this.output.write(value);
    const causes = this.evaluator.unknownsIn([value]);
    this.output.write(causes.length > 0 ? dependingOn(causes) : value === undefined ? '<no value>' : show(value));
  }

  private branch(node: Control, frame: Frame): Jump {
    const value = this.evaluator.pipeline(node.pipeline, frame);
    if (isUnknown(value) && truth(value) === undefined)
      return this.skip([...node.body, ...node.otherwise], value, frame);
    if (!truth(value)) return this.nodes(node.otherwise, frame);
    return this.nodes(node.body, node.kind === 'with' ? { ...frame, dot: value } : frame);
  }

  private skip(nodes: readonly Node[], cause: Unknown, frame: Frame): Jump {
    const effects = effectsOf(nodes, this.tree.definitions);
    const result = this.evaluator.skip(effects, [cause], frame);
    if (effects.prints && !effects.leavesLoop) this.output.write(result);
    return effects.leavesLoop ? result : undefined;
  }

  private range(node: Control, frame: Frame): Jump {
    const { pipeline } = node;
    const subject = this.evaluator.pipeline(pipeline, frame);
    if (isUnknown(subject) && !subject.hidden) return this.skip([node], subject, frame);
    const variables = pipeline.variables.map(({ name }) => frame.scope.get(name));
    let isEmpty = true;
    for (const [key, dot] of this.elements(subject, variables.length)) {
      isEmpty = false;
      variables.forEach((variable, position) => (variable.value = position === variables.length - 1 ? dot : key));
      const jump = frame.scope.block(() => this.nodes(node.body, { ...frame, dot }));
      if (jump === 'break') break;
      if (typeof jump === 'object') return this.skip([{ ...node, otherwise: [] }], jump, frame);
    }
    const jump = isEmpty ? this.nodes(node.otherwise, frame) : undefined;
    // In Go, a break in the else part ends this range and not the one around it.
    return jump === 'break' ? undefined : jump;
  }

  private *elements(subject: Value, variables: number): Iterable<readonly [Value, Value]> {
    if (isList(subject)) {
      for (const [position, item] of subject.items.entries()) yield [int(position), item];
    } else if (isMap(subject)) {
      this.evaluator.budget.spend(subject.entries.size);
      yield* sortedEntries(subject);
    } else if (isInt(subject) && this.dialect.rangeOverIntegers) {
      if (variables > 1) fail('A range over an integer takes one variable.');
      for (let count = 0n; count < subject.value; count++) yield [undefined, int(count, subject.type)];
    } else if (subject !== undefined) {
      fail(`range cannot iterate over a value of type ${typeOf(subject)}.`);
    }
  }
}
