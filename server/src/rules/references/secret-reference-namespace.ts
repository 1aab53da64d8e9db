import type { Use } from '../../analysis/references';
import { removeEntry } from '../../document';
import { editFix, type Report, type Rule, type RuleContext } from '../rule';
import { unlessRefused } from '../shared/fixes';
import { isApplied, judgeUses, writtenAt, withUse } from './uses';

export const rule: Rule = {
  id: 'secret-reference-namespace',
  severity: 'error',
  only: withUse,
  summary: 'A reference to a Secret has a namespace, in a kind that has no such field.',
  doc: `Pods, Flux's objects and issuers read only the Secrets of their own namespace; a ClusterIssuer reads those of cert-manager's. Flux refuses an object with a field that its schema lacks. Other tools drop the field, and there it is a warning, given only when it names another namespace.

Remove the field, and put the Secret where its user looks.`,
  check: (context) => judgeUses(context, (use) => judge(context, use)),
};

function judge({ document, repository }: RuleContext, use: Use): Report | undefined {
  const { reference, user, applier, namespace } = use;
  const stray = reference?.evidence === 'kind' ? reference.strayNamespace : undefined;
  const isRefused = applier?.kind === 'flux' && isApplied(repository, use);
  if (stray?.span.file !== document.path || (!isRefused && stray.value === (namespace ?? stray.value)))
    return undefined;
  const address = writtenAt(document, stray);
  return {
    span: stray.span,
    severity: isRefused ? 'error' : 'warning',
    message: `In the kind ${user.kind}, this reference has no field namespace: the Secret must be in ${namespace ?? 'its own'}. Remove the field.`,
    fixes: address && unlessRefused(() => [editFix('Remove the namespace', document, removeEntry(document, address))]),
  };
}
