import { isList, isMap, type Unknown, type Value } from './values';

/** The dicts and lists made so far. They alias one another, so a change that cannot be followed spoils them all. */
export class Heap {
  private readonly seen = new Set<Value>();
  private readonly intact = new Map<string, Set<Value>>();
  private readonly spoiled = new Map<Value, Unknown>();

  add(value: Value): void {
    if ((!isList(value) && !isMap(value)) || this.seen.has(value)) return;
    this.seen.add(value);
    this.intact.set(value.type, (this.intact.get(value.type) ?? new Set<Value>()).add(value));
    for (const item of isList(value) ? value.items : value.entries.values()) this.add(item);
  }

  spoil(type: string, cause: Unknown): void {
    this.intact.get(type)?.forEach((value) => this.spoiled.set(value, cause));
    this.intact.delete(type);
  }

  /** The value itself, or what it has come to depend on. */
  current(value: Value): Value {
    return typeof value === 'object' ? (this.spoiled.get(value) ?? value) : value;
  }
}
