// The six ways to say which values are encrypted.
import type { Path } from '../../document';
import { compileGoRegexp, type Matcher, quoteGoRegexp } from '../../go-regexp';

export const SELECTOR_FIELDS = [
  'encrypted_regex',
  'unencrypted_regex',
  'encrypted_suffix',
  'unencrypted_suffix',
  'encrypted_comment_regex',
  'unencrypted_comment_regex',
] as const;

export interface Selector {
  readonly field: (typeof SELECTOR_FIELDS)[number];
  readonly pattern: string;
}

export const DEFAULT_SELECTOR: Selector = { field: 'unencrypted_suffix', pattern: '_unencrypted' };
/** Keeps a manifest readable to kustomize and Flux. */
export const SECRET_SELECTOR: Selector = { field: 'encrypted_regex', pattern: '^(data|stringData)$' };

/** A selector marks keys or comments; a mark on the way to a value turns its encryption on, or off. */
export interface Marking {
  readonly marksKey: Matcher;
  readonly marksComment: Matcher;
  readonly encryptsMarked: boolean;
}

const never: Matcher = () => false;

export function markingOf({ field, pattern }: Selector): Marking {
  // As in sops, a pattern that does not compile matches nothing.
  const matches: Matcher = field.endsWith('suffix')
    ? (key) => key.endsWith(pattern)
    : (compileGoRegexp(pattern) ?? never);
  const byComment = field.includes('comment');
  return {
    marksKey: byComment ? never : matches,
    marksComment: byComment ? matches : never,
    encryptsMarked: field.startsWith('encrypted'),
  };
}

export function isValidSelector({ field, pattern }: Selector): boolean {
  return field.endsWith('suffix') || compileGoRegexp(pattern) !== undefined;
}

export function describeSelector({ field, pattern }: Selector): string {
  return `${field}: ${pattern}`;
}

/** A selector that also covers the last key of each path, or undefined when this kind cannot be extended. */
export function widenSelector({ field, pattern }: Selector, paths: readonly Path[]): Selector | undefined {
  if (field !== 'encrypted_regex' && field !== 'encrypted_suffix') return undefined;
  const keys = new Set(paths.flatMap((path) => path.findLast((step) => typeof step === 'string') ?? []));
  const added = [...keys].map(quoteGoRegexp).join('|');
  const current = field === 'encrypted_suffix' ? `${quoteGoRegexp(pattern)}$` : pattern;
  const names = /^\^\(([^()]*)\)\$$/.exec(current)?.[1];
  return {
    field: 'encrypted_regex',
    pattern: names === undefined ? `${current}|^(${added})$` : `^(${names}|${added})$`,
  };
}
