// How sure a finding about a leak is, and what all of them say.
import { lineEnd, type Span } from '../../document';
import type { Evidence } from '../../schemes/credentials';
import type { RuleContext, Severity } from '../rule';
import { isNamedExample } from '../shared/templates';

export const CHANGE_IT = 'and change it if it was pushed';
export const CHANGE_THEM = 'and change its secrets if it was pushed';

/** In a file that calls itself an example, a value counts for one step less. */
export function weighed({ document }: RuleContext, evidence: Evidence | undefined): Evidence | undefined {
  if (!isNamedExample(document.path)) return evidence;
  return evidence === 'sure' ? 'likely' : undefined;
}

/** For a value that is meant to be secret. A build may have decrypted it, so there it shows no leak. */
export function severityOf({ source }: RuleContext, evidence: Evidence): Severity {
  return source === 'staged' || (source === 'files' && evidence === 'sure') ? 'error' : 'warning';
}

/** Where a finding about a whole file goes. */
export function firstLineOf(text: string): Span {
  return { start: 0, end: lineEnd(text, 0) };
}
