import { Runaway } from './faults';

const maxSteps = 500_000;
const maxDepth = 250;
/** Twice what a Secret can hold. */
const maxBytes = 2 * 1024 * 1024;

export const bytesPerStep = 8;

/** Call before building a string of this size. */
export function checkSize(bytes: number): void {
  if (bytes > maxBytes) throw new Runaway('The preview stopped: the template makes more than 2 MiB of text.');
}

export function checkDepth(depth: number): void {
  if (depth > maxDepth) throw new Runaway('The preview stopped: templates or values are nested too deeply.');
}

/** Counts work rather than time, so that a template stops at the same place on every machine. */
export class Budget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > maxSteps) throw new Runaway('The preview stopped: the template takes too many steps.');
  }
}
