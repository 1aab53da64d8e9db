import { encode } from '../bytes';
import type { Dialect } from '../dialect';
import type { Definition } from '../functions/define';
import { definitionOf } from '../functions/index';
import type { Command, NumberLiteral, Operand, Pipeline } from '../syntax/tree';
import { checkArgument, checkCount, constantAs, nativeArguments, parameterType } from './arguments';
import { Budget, bytesPerStep, checkDepth, checkSize } from './budget';
import { at, fail, Unmodelled } from './faults';
import { Heap } from './heap';
import type { Scope } from './scope';
import { effectsOf, type Effects } from './undecided';
import { dependingOn, int, isList, isMap, isUnknown, truth, typeOf, unpreviewable } from './values';
import type { Unknown, Value } from './values';

export interface Frame {
  readonly dot: Value;
  readonly scope: Scope;
}

/** The value piped into a command, if any. A missing value can be piped too, hence the array. */
type Piped = readonly [] | readonly [Value];

/** Evaluates pipelines for one rendering. */
export class Evaluator {
  readonly budget = new Budget();
  private readonly heap = new Heap();

  constructor(private readonly dialect: Dialect) {}

  pipeline({ commands, variables, assigns }: Pipeline, frame: Frame): Value {
    let piped: Piped = [];
    for (const command of commands) {
      const input: Piped = piped;
      piped = [at(command.span, () => this.heap.current(this.command(command, input, frame))) ?? undefined];
    }
    const [value] = piped;
    for (const { name, span } of variables) {
      if (assigns) at(span, () => frame.scope.get(name)).value = value;
      else frame.scope.declare(name, value);
    }
    return value;
  }

  /** Everything unknown inside these values. Also bounds the cost of whatever goes through them next. */
  unknownsIn(values: readonly Value[]): Unknown[] {
    const found: Unknown[] = [];
    let bytes = 0;
    const visit = (stored: Value, depth: number): void => {
      const value = this.heap.current(stored);
      const size = typeof value === 'string' ? value.length : 0;
      this.budget.spend(1 + size / bytesPerStep);
      checkDepth(depth);
      checkSize((bytes += size + depth));
      if (isUnknown(value)) found.push(value);
      else if (isList(value)) value.items.forEach((item) => visit(item, depth + 1));
      else if (isMap(value)) value.entries.forEach((item, key) => [key, item].forEach((one) => visit(one, depth + 1)));
    };
    values.forEach((value) => visit(value, 0));
    return found;
  }

  /** Accounts for code that may or may not run, depending on `causes`: whatever it could change becomes unknown. */
  skip(effects: Effects, causes: readonly Unknown[], { dot, scope }: Frame): Unknown {
    this.budget.spend(effects.size);
    const read = [...effects.variables].map((name) => (name === '$' ? undefined : scope.find(name)?.value));
    for (const { entries } of [dot, scope.get('$').value].filter(isMap)) {
      for (const name of effects.names) read.push(entries.get(name));
    }
    const result = dependingOn([...causes, ...this.unknownsIn(read)]);
    for (const name of effects.assigned) {
      const variable = scope.find(name);
      if (variable) variable.value = dependingOn([result, ...this.unknownsIn([variable.value])]);
    }
    for (const type of effects.mutated) this.heap.spoil(type, result);
    return result;
  }

  private command({ head, args }: Command, piped: Piped, frame: Frame): Value {
    if (head.kind === 'function') return this.call(head.name, args, piped, frame);
    if (head.kind === 'nil') fail('nil is not a command.');
    const hasArguments = args.length + piped.length > 0;
    if (head.kind === 'fields') return this.fields(head, frame, hasArguments);
    return hasArguments ? fail('Only a function takes arguments.') : this.operand(head, frame);
  }

  private operand(operand: Operand, frame: Frame): Value {
    this.budget.spend(1);
    switch (operand.kind) {
      case 'dot':
        return this.heap.current(frame.dot);
      case 'nil':
        return undefined;
      case 'bool':
      case 'string':
        return operand.value;
      case 'number':
        return numberValue(operand.value);
      case 'variable':
        return this.heap.current(frame.scope.get(operand.name).value);
      case 'function':
        return this.call(operand.name, [], [], frame);
      case 'group':
        return this.pipeline(operand.pipeline, frame);
      case 'fields':
        return this.fields(operand, frame, false);
    }
  }

  private fields({ of, fields }: Operand & { kind: 'fields' }, frame: Frame, hasArguments: boolean): Value {
    this.budget.spend(fields.length);
    let value = this.operand(of, frame);
    for (const [position, { name }] of fields.entries()) {
      if (value === undefined) return undefined;
      if (isUnknown(value) && !value.hidden) return dependingOn([value]);
      if (!isMap(value)) fail(`A value of type ${typeOf(value)} has no field ${name}.`);
      if (hasArguments && position === fields.length - 1) fail(`${name} is not a function, but has arguments.`);
      value = this.heap.current(value.entries.get(encode(name)));
    }
    return value;
  }

  private call(name: string, args: readonly Operand[], piped: Piped, frame: Frame): Value {
    this.budget.spend(2);
    const definition = definitionOf(name, this.dialect.sprig);
    checkCount(name, definition, args.length + piped.length);
    if (name === 'and' || name === 'or') return this.shortCircuit(name === 'or', args, piped, frame);
    const values = args.map((arg, position) => {
      const type = parameterType(definition, position);
      return at(arg.span, () => checkArgument(name, constantAs(arg, type) ?? this.operand(arg, frame), type));
    });
    values.push(...piped.map((value) => checkArgument(name, value, parameterType(definition, args.length))));
    const result = this.apply(
      name,
      definition,
      values.map((value) => this.heap.current(value)),
    );
    this.heap.add(result);
    if (typeof result === 'string') checkSize(result.length);
    const items = isList(result) ? result.items.length : isMap(result) && !definition.mutates ? result.entries.size : 0;
    this.budget.spend(typeof result === 'string' ? result.length / bytesPerStep : items / 4);
    return result;
  }

  private apply(name: string, definition: Definition, values: readonly Value[]): Value {
    const { run, tolerates, mutates } = definition;
    const causes = tolerates?.(values) ? [] : this.unknownsIn(values);
    if (run && causes.length === 0) {
      try {
        const call = { budget: this.budget, sprig: this.dialect.sprig };
        return run(...nativeArguments(definition, values), call);
      } catch (error) {
        if (!(error instanceof Unmodelled)) throw error;
      }
    }
    const result = dependingOn(run && causes.length > 0 ? causes : [...causes, unpreviewable(name)]);
    if (mutates) this.heap.spoil(mutates, result);
    return result;
  }

  private shortCircuit(stopAt: boolean, args: readonly Operand[], piped: Piped, frame: Frame): Value {
    let value: Value;
    for (const [position, arg] of args.entries()) {
      value = at(arg.span, () => this.operand(arg, frame));
      if (truth(value) === stopAt) return value;
      if (isUnknown(value) && truth(value) === undefined && position + 1 < args.length + piped.length) {
        return this.skip(effectsOf(args.slice(position + 1)), [value, ...this.unknownsIn(piped)], frame);
      }
    }
    return piped.length > 0 ? piped[0] : value;
  }
}

function numberValue(literal: NumberLiteral): Value {
  if (literal.prefers === 'complex') return unpreviewable('complex number');
  if (literal.prefers === 'float') return literal.float;
  return literal.int === undefined ? fail('This number overflows int.') : int(literal.int);
}
