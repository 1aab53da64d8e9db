import { UserError } from '../../user-error';

/** The result, or undefined where that is an expected failure. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
