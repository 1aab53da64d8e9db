import type { Definition, ParameterType } from '../functions/define';
import type { Operand } from '../syntax/tree';
import { fail, unmodelled } from './faults';
import { dict, int, isInt, isUnknown, typeOf, type Value } from './values';

const goTypes = { string: 'string', int: 'int', float: 'float64', bool: 'bool', dict: 'map[string]interface {}' };

export function checkCount(name: string, { types, variadic }: Definition, count: number): void {
  const wanted = types.length - Number(variadic);
  if (variadic ? count >= wanted : count === wanted) return;
  fail(`${name} takes ${variadic ? 'at least ' : ''}${wanted} argument${wanted === 1 ? '' : 's'}, not ${count}.`);
}

export function parameterType({ types }: Definition, position: number): ParameterType {
  return types[Math.min(position, types.length - 1)] ?? 'any';
}

/** A number constant takes the parameter's type if it can. */
export function constantAs(operand: Operand, type: ParameterType): Value {
  if (operand.kind !== 'number') return undefined;
  if (type === 'int' && operand.value.int !== undefined) return int(operand.value.int);
  return type === 'float' ? operand.value.float : undefined;
}

/** Go converts nothing: even an int64 is no int. */
export function checkArgument(name: string, value: Value, type: ParameterType): Value {
  if (type === 'any' || (isUnknown(value) && !value.hidden) || typeOf(value) === goTypes[type]) return value;
  if (value === undefined && type === 'dict') return { ...dict([]), isNil: true };
  const actual = value === undefined ? 'a missing value' : typeOf(value);
  return fail(`${name} expects ${goTypes[type]}, not ${actual}.`);
}

/** The arguments as an implementation takes them: ints as numbers, and the variadic ones in an array. */
export function nativeArguments(definition: Definition, values: readonly Value[]): unknown[] {
  const native = values.map((value, position) => {
    if (parameterType(definition, position) !== 'int' || !isInt(value)) return value;
    return Number.isSafeInteger(Number(value.value)) ? Number(value.value) : unmodelled();
  });
  const fixed = definition.types.length - 1;
  return definition.variadic ? [...native.slice(0, fixed), native.slice(fixed)] : native;
}
