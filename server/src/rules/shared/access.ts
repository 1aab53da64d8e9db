// What the access rules share: work done once for each scope, and handed out by file.
import { groupBy, remember } from '../../collections';
import { GRAPH } from '../../deploy';
import type { Document } from '../../document';
import { type Applied, type Scope, scopesOf } from '../../analysis/access';
import { type Origin, originAt } from '../../kubernetes';
import type { RbacObject } from '../../kubernetes/rbac';
import type { Repository } from '../../repository';
import type { Related, RuleContext } from '../rule';
import { relatedAt } from './flux';

export const AGGREGATE_TO = 'rbac.authorization.k8s.io/aggregate-to-';

export interface Located {
  readonly origin: Origin;
}

interface PerScope<Found> {
  /** What was found in one file. A place that several clusters apply comes once, with what was found for each. */
  (context: RuleContext, scopes?: readonly Scope[]): [Found, ...Found[]][];
  /** The files in which anything is found, in the scopes that a file has a part in. */
  readonly reach: (repository: Repository, path: string) => string[];
}

export function perScope<Found extends Located>(
  find: (scope: Scope, repository: Repository) => Iterable<Found>,
): PerScope<Found> {
  const known = new WeakMap<Scope, Map<string, Found[]>>();
  const byFile = (scope: Scope, repository: Repository): Map<string, Found[]> =>
    remember(known, scope, () => groupBy(find(scope, repository), ({ origin }) => origin.file));
  const inFile = (context: RuleContext, scopes: readonly Scope[] = scopesUsing(context)): [Found, ...Found[]][] => {
    const found = scopes.flatMap((scope) => byFile(scope, context.repository).get(context.document.path) ?? []);
    return [...groupBy(found, ({ origin }) => origin.start).values()];
  };
  const reach = (repository: Repository, path: string): string[] => {
    const scopes = repository.store.has(GRAPH) ? scopesOf(repository).using(path) : [];
    return scopes.flatMap((scope) => [...byFile(scope, repository).keys()]);
  };
  return Object.assign(inFile, { reach });
}

export function scopesUsing({ repository, document, source }: RuleContext): Scope[] {
  return source === 'built' ? [] : scopesOf(repository).using(document.path);
}

export function mentions({ text, format }: Document, pattern: RegExp): boolean {
  return (format === 'yaml' || format === 'json' || text.includes('apiVersion')) && pattern.test(text);
}

/** Nothing for one of the cluster's default objects. */
export function relatedTo(
  { origin }: RbacObject<Applied>,
  path: readonly (string | number)[],
  message: string,
): Related[] {
  return origin ? [relatedAt(originAt(origin.object.value, ...path), message)] : [];
}

export function distinct(names: Iterable<string>): string[] {
  return [...new Set(names)];
}
