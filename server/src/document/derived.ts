// What is worked out from a document is kept on the document. A WeakMap would do, but V8 moves each key that its own
// value refers to into the old generation, where the trees of a large check would pile up.
import type { Document } from './model';

const RESULTS = Symbol('results');

/** One result for each document. A copy of a document starts with none. */
export class ByDocument<Result> {
  get(document: Document): Result | undefined {
    return resultsOf(document).get(this) as Result | undefined;
  }

  set(document: Document, result: Result): void {
    resultsOf(document).set(this, result);
  }
}

function resultsOf(document: Document & { readonly [RESULTS]?: Map<object, unknown> }): Map<object, unknown> {
  const known = document[RESULTS];
  if (known) return known;
  const value = new Map<object, unknown>();
  Object.defineProperty(document, RESULTS, { value });
  return value;
}
