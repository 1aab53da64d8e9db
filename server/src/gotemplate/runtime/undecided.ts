import { encode, type Bytes } from '../bytes';
import type { Mutable } from '../functions/define';
import { definitionOf } from '../functions/index';
import type { Node, Operand, Pipeline, Tree } from '../syntax/tree';

/** What code could do if it ran. */
export interface Effects {
  /** Variables that it reads. */
  readonly variables: Set<string>;
  readonly assigned: Set<string>;
  /** Field names and strings, any of which may name a key. */
  readonly names: Set<Bytes>;
  /** The types of value that it changes in place. */
  readonly mutated: Set<Mutable>;
  /** Whether it has a break or continue for a range around it. */
  leavesLoop: boolean;
  prints: boolean;
  size: number;
}

export function effectsOf(code: readonly (Node | Operand)[], definitions?: Tree['definitions']): Effects {
  const effects: Effects = {
    variables: new Set(),
    assigned: new Set(),
    names: new Set(),
    mutated: new Set(),
    leavesLoop: false,
    prints: false,
    size: 0,
  };
  const called = new Set<Bytes>();

  function visitPipeline({ variables, assigns, commands }: Pipeline): void {
    if (assigns) variables.forEach(({ name }) => effects.assigned.add(name));
    commands.forEach(({ head, args }) => visitAll([head, ...args]));
  }

  function visitAll(parts: readonly (Node | Operand)[], inLoop = false): void {
    for (const part of parts) {
      effects.size++;
      if ('pipeline' in part && part.pipeline) visitPipeline(part.pipeline);
      if (part.kind === 'text' || (part.kind === 'action' && part.pipeline.variables.length === 0))
        effects.prints = true;
      else if (part.kind === 'break' || part.kind === 'continue') effects.leavesLoop ||= !inLoop;
      else if (part.kind === 'template') called.add(part.name);
      else if (part.kind === 'variable') effects.variables.add(part.name);
      else if (part.kind === 'string') effects.names.add(part.value);
      else if (part.kind === 'function') {
        const { mutates } = definitionOf(part.name, '3.3');
        if (mutates) effects.mutated.add(mutates);
      } else if (part.kind === 'fields') {
        part.fields.forEach(({ name }) => effects.names.add(encode(name)));
        visitAll([part.of]);
      } else if ('body' in part) {
        visitAll(part.body, inLoop || part.kind === 'range');
        visitAll(part.otherwise, inLoop);
      }
    }
  }

  visitAll(code);
  // A called template has variables of its own.
  const own = { variables: new Set(effects.variables), assigned: new Set(effects.assigned) };
  for (const name of called) visitAll(definitions?.get(name) ?? []);
  return { ...effects, ...own };
}
