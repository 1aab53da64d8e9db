import type { Bytes } from '../bytes';
import type { Budget } from '../runtime/budget';
import { isUnknown, truth, type Dict, type Value } from '../runtime/values';

export type SprigVersion = 'none' | '3.2' | '3.3';

interface Native {
  string: Bytes;
  int: number;
  float: number;
  bool: boolean;
  dict: Dict;
  any: Value;
}

export type ParameterType = keyof Native;
type Parameter = `${string} ${'' | '...'}${ParameterType}`;
type Argument<P> = P extends `${string} ...${infer T extends ParameterType}`
  ? Native[T][]
  : P extends `${string} ${infer T extends ParameterType}`
    ? Native[T]
    : never;

/** Passed to every implementation after its arguments. */
export interface Call {
  readonly budget: Budget;
  readonly sprig: SprigVersion;
}

export type Mutable = 'map[string]interface {}' | '[]string';

interface Traits {
  /** Whether the function is exact on these arguments without looking into any unknown part of them. */
  readonly tolerates?: (values: readonly Value[]) => boolean;
  /** What it changes in place. */
  readonly mutates?: Mutable;
}

export interface Definition extends Traits {
  readonly signature: string;
  readonly types: readonly ParameterType[];
  readonly variadic: boolean;
  /** Absent if the function has no preview. */
  readonly run?: (...args: unknown[]) => Value;
}

export type Family = Readonly<Record<string, Definition>>;

/** Parameters are written as in Go, and both check the call and type the implementation. */
export function define<const P extends readonly Parameter[]>(
  parameters: P,
  result: string,
  run?: (...args: [...{ [I in keyof P]: Argument<P[I]> }, Call]) => Value,
  traits: Traits = {},
): Definition {
  return {
    signature: `(${parameters.join(', ')}) ${result}`,
    types: parameters.map((parameter) => parameter.replace(/.*[ .]/, '') as ParameterType),
    variadic: parameters.some((parameter) => parameter.includes('...')),
    run: run as Definition['run'],
    ...traits,
  };
}

/** Adds `mustName` for each `name`. One returns the error and the other panics with it, which fails a template alike. */
export function withMustForms(family: Family): Family {
  const musts = Object.entries(family).map(
    ([name, one]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, one] as const,
  );
  return { ...family, ...Object.fromEntries(musts) };
}

/** For a function that moves the items of lists or dicts without reading them. */
export const shallow: Traits = { tolerates: (values) => !values.some(isUnknown) };

/** For a function that reads only whether its arguments are empty. */
export const byEmptiness: Traits = { tolerates: (values) => values.every((value) => truth(value) !== undefined) };
