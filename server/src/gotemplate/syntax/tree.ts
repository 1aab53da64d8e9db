import type { Bytes } from '../bytes';

/** UTF-16 offsets into the template's source; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Name {
  readonly name: string;
  readonly span: Span;
}

/** Like a Go constant, a number can serve as each type that holds it exactly. */
export interface NumberLiteral {
  readonly prefers: 'int' | 'float' | 'complex';
  readonly int?: bigint;
  readonly float?: number;
}

export type Operand = { readonly span: Span } & (
  | { readonly kind: 'dot' | 'nil' }
  | { readonly kind: 'bool'; readonly value: boolean }
  | { readonly kind: 'string'; readonly value: Bytes }
  | { readonly kind: 'number'; readonly value: NumberLiteral }
  | { readonly kind: 'variable' | 'function'; readonly name: string }
  | { readonly kind: 'group'; readonly pipeline: Pipeline }
  | { readonly kind: 'fields'; readonly of: Operand; readonly fields: readonly Name[] }
);

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
  readonly span: Span;
}

export interface Pipeline {
  readonly variables: readonly Name[];
  /** `=` rather than `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
  readonly span: Span;
}

export interface Control {
  readonly kind: 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
  readonly span: Span;
}

export type Node =
  | Control
  | { readonly kind: 'text'; readonly text: Bytes; readonly span: Span }
  | { readonly kind: 'action'; readonly pipeline: Pipeline; readonly span: Span }
  | { readonly kind: 'template'; readonly name: Bytes; readonly pipeline?: Pipeline; readonly span: Span }
  | { readonly kind: 'break' | 'continue'; readonly span: Span };

export interface Tree {
  readonly body: readonly Node[];
  /** Every named template, the main one included. */
  readonly definitions: ReadonlyMap<Bytes, readonly Node[]>;
}

export class ParseFailure extends Error {
  constructor(
    message: string,
    readonly span: Span,
    readonly unknownFunction?: string,
  ) {
    super(message);
  }
}

export const spanning = (first: Span, last: Span): Span => ({ start: first.start, end: last.end });
