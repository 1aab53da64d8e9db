import type { Bytes } from '../bytes';

export interface Int {
  readonly kind: 'int';
  readonly type: 'int' | 'int64' | 'uint8';
  readonly value: bigint;
}

export interface List {
  readonly kind: 'slice';
  readonly type: '[]interface {}' | '[]string' | '[]int' | '[][]interface {}';
  readonly items: Value[];
  /** A nil list is empty, but its JSON is null. */
  readonly isNil?: boolean;
  /** Set once it shares its items with another list, as a slice of it does. */
  isShared?: boolean;
}

export interface Dict {
  readonly kind: 'map';
  readonly type: 'map[string]interface {}' | 'map[string]string';
  readonly entries: Map<Bytes, Value>;
  readonly isNil?: boolean;
}

/** Stands for a value that cannot be known. No function ever computes with one. */
export interface Unknown {
  readonly kind: 'unknown';
  /** The hidden context values that it depends on. */
  readonly keys: readonly string[];
  /** The functions without a preview that it depends on. */
  readonly functions: readonly string[];
  /** Set when it is exactly one hidden value, and thus a string. */
  readonly hidden?: { readonly key: string; readonly length?: number };
  /** Set when it is a list of which only the order is unknown. */
  readonly unordered?: List;
}

/** A Go value. A number is a float64, `undefined` is a missing value, and `null` is a nil held in a list or dict. */
export type Value = undefined | null | boolean | number | Bytes | Int | List | Dict | Unknown;

export const isNil = (value: Value): value is null | undefined => value === null || value === undefined;
export const isInt = (value: Value): value is Int => typeof value === 'object' && value?.kind === 'int';
export const isList = (value: Value): value is List => typeof value === 'object' && value?.kind === 'slice';
export const isMap = (value: Value): value is Dict => typeof value === 'object' && value?.kind === 'map';
export const isUnknown = (value: Value): value is Unknown => typeof value === 'object' && value?.kind === 'unknown';

/** Sprig's kind of map; the context is a map of strings instead. */
export function isDict(value: Value): value is Dict & { type: 'map[string]interface {}' } {
  return isMap(value) && value.type === 'map[string]interface {}';
}

export function int(value: bigint | number, type: Int['type'] = 'int'): Int {
  return { kind: 'int', type, value: BigInt.asIntN(64, BigInt(value)) };
}

export function list(items: readonly Value[], type: List['type'] = '[]interface {}'): List {
  return { kind: 'slice', type, items: items.map((item) => item ?? null) };
}

export function nilList(type: List['type'] = '[]interface {}'): List {
  return { ...list([], type), isNil: true };
}

export function dict(entries: Iterable<readonly [Bytes, Value]>, type: Dict['type'] = 'map[string]interface {}'): Dict {
  return { kind: 'map', type, entries: new Map([...entries].map(([key, value]) => [key, value ?? null])) };
}

export function sortedEntries({ entries }: Dict): [Bytes, Value][] {
  return [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
}

export function typeOf(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (isUnknown(value)) return value.hidden ? 'string' : 'unknown';
  if (typeof value === 'object') return value.type;
  return typeof value === 'string' ? 'string' : typeof value === 'number' ? 'float64' : 'bool';
}

/** Go's truth, which is also the opposite of Sprig's emptiness; undefined if it cannot be known. */
export function truth(value: Value): boolean | undefined {
  if (isUnknown(value)) return value.hidden?.length === undefined ? undefined : value.hidden.length > 0;
  if (isInt(value)) return value.value !== 0n;
  if (isList(value)) return value.items.length > 0;
  if (isMap(value)) return value.entries.size > 0;
  return typeof value === 'number' ? value !== 0 : Boolean(value);
}

export function unpreviewable(name: string): Unknown {
  return { kind: 'unknown', keys: [], functions: [name] };
}

export function dependingOn(causes: readonly Unknown[]): Unknown {
  const union = (field: 'keys' | 'functions'): string[] => [...new Set(causes.flatMap((cause) => cause[field]))].sort();
  return { kind: 'unknown', keys: union('keys'), functions: union('functions') };
}
