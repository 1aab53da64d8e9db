import type { Span } from '../syntax/tree';

/** Go would fail here. The message may name types and functions, but never a value. */
export class Failure extends Error {
  span?: Span;
}

/** The preview gives up, although Go might finish. */
export class Runaway extends Failure {}

/** A function met a case whose exact result is not modelled. */
export class Unmodelled extends Error {}

export function fail(message: string): never {
  throw new Failure(message);
}

export function unmodelled(): never {
  throw new Unmodelled();
}

/** Runs `work`, and places any failure that has no place yet. */
export function at<T>(span: Span, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) error.span ??= span;
    throw error;
  }
}
