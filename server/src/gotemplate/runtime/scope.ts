import { fail } from './faults';
import type { Value } from './values';

interface Variable {
  value: Value;
}

/** The variables of one running template. */
export class Scope {
  private readonly visible = new Map<string, Variable | undefined>();
  /** Each declaration in force, with the variable that it hides. */
  private readonly declared: (readonly [string, Variable | undefined])[] = [];

  constructor(root: Value) {
    this.declare('$', root);
  }

  declare(name: string, value: Value): void {
    this.declared.push([name, this.find(name)]);
    this.visible.set(name, { value });
  }

  find(name: string): Variable | undefined {
    return this.visible.get(name);
  }

  get(name: string): Variable {
    return this.find(name) ?? fail(`Variable ${name} is not defined.`);
  }

  /** Forgets afterwards what `work` declares. */
  block<T>(work: () => T): T {
    const { length } = this.declared;
    const result = work();
    for (const [name, hidden] of this.declared.splice(length).reverse()) this.visible.set(name, hidden);
    return result;
  }
}
