// Go's text/template with Sprig: parse a template, preview its output, and say which keys it reads.
// Nothing here does I/O. What cannot be known exactly is marked as such, never guessed.
import { encode } from './bytes';
import { controllerDialect, type Dialect } from './dialect';
import { definitionOf } from './functions/index';
import { Executor } from './runtime/executor';
import { Failure, Runaway } from './runtime/faults';
import type { Segment } from './runtime/output';
import { dict, type Value } from './runtime/values';
import { parseTree } from './syntax/parser';
import { TooDeep } from './syntax/pipeline-parser';
import { ParseFailure, type Span, type Tree } from './syntax/tree';

export { completionAt, type Completion } from './analysis/completion';
export { keyReferences, type KeyReference } from './analysis/references';
export { keywords } from './syntax/pipeline-parser';
export { controllerDialect, type Dialect, type Segment, type Span };

export interface Template extends Tree {
  readonly dialect: Dialect;
}

export interface Problem {
  /** An `error` is one that Go reports too. At a `limit` we gave up, and the template may well be right. */
  readonly kind: 'error' | 'limit';
  /** Never quotes a context value. */
  readonly message: string;
  readonly span: Span;
  /** Set when the error is an undefined function. */
  readonly unknownFunction?: string;
}

/** A value that cannot be read. With its length in bytes, `if`, `with`, `default` and the like can be decided. */
export interface Hidden {
  readonly hidden: true;
  readonly length?: number;
}

export type Context = ReadonlyMap<string, Uint8Array | Hidden>;
export type Parsed = { readonly ok: true; readonly template: Template } | Failed;
export type Rendered = { readonly ok: true; readonly segments: readonly Segment[] } | Failed;

interface Failed {
  readonly ok: false;
  readonly problem: Problem;
}

export interface ParseOptions {
  /** The newest controller's by default. */
  readonly dialect?: Dialect;
  /** The template's own name, by which it can call itself: the controller uses the entry's key. */
  readonly name?: string;
}

export interface FunctionInfo {
  readonly name: string;
  /** Such as `trimPrefix(prefix string, text string) string`. */
  readonly signature: string;
  readonly previewable: boolean;
}

export function parse(source: string, { dialect = controllerDialect(), name = '' }: ParseOptions = {}): Parsed {
  try {
    return { ok: true, template: { ...parseTree(source, name, dialect.functions), dialect } };
  } catch (error) {
    if (!(error instanceof ParseFailure)) throw error;
    const { message, span, unknownFunction } = error;
    return {
      ok: false,
      problem: { kind: error instanceof TooDeep ? 'limit' : 'error', message, span, unknownFunction },
    };
  }
}

/** Code whose running depends on an unknown value is not run, so success is certain only if all segments are known. */
export function render(template: Template, context: Context): Rendered {
  const executor = new Executor(template, template.dialect);
  const entries = [...context].map(([key, value]) => [encode(key), contextValue(key, value)] as const);
  try {
    executor.template(template.body, dict(entries, 'map[string]string'));
    return { ok: true, segments: executor.output.segments() };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, span = { start: 0, end: 0 } } = error;
    return { ok: false, problem: { kind: error instanceof Runaway ? 'limit' : 'error', message, span } };
  }
}

export function listFunctions(dialect: Dialect = controllerDialect()): FunctionInfo[] {
  return [...dialect.functions].sort().map((name) => {
    const { signature, run } = definitionOf(name, dialect.sprig);
    return { name, signature: name + signature, previewable: run !== undefined };
  });
}

function contextValue(key: string, value: Uint8Array | Hidden): Value {
  if (!('hidden' in value)) return Buffer.from(value).toString('latin1');
  return { kind: 'unknown', keys: [key], functions: [], hidden: { key, length: value.length } };
}
