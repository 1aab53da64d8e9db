import type { Use } from '../../analysis/references';
import { originAt } from '../../kubernetes';
import { nearMiss, slipsBetween } from '../../kubernetes/schemas/spelling';
import { insertAt, lineStart } from '../../document';
import { editFix, type Fix, type NotChecked, type Report, type Rule, type RuleContext } from '../rule';
import { nameWithCluster, relatedAt } from '../shared/flux';
import { changeTo, judgeUses, withUse } from './uses';

export const rule: Rule = {
  id: 'flux-variable-undefined',
  severity: 'warning',
  only: withUse,
  summary: 'A manifest uses a variable that its Flux Kustomization does not define.',
  doc: `Since Flux 2.9 the Kustomization then fails. Before that, the variable silently becomes empty. Correct the name, add it to a source under \`substituteFrom\`, or give it a default with \`\${NAME:=value}\`. Text that is meant for a shell or a dashboard is written \`$\${NAME}\`.

When a source is not in the repository, a name is reported only if it is one slip from a known one. In a Kustomization that substitutes nothing, a name is reported if a Secret defines it for other Kustomizations of the cluster: the text then arrives as it is written.`,
  check: (context) => judgeUses(context, (use) => judge(context, use)),
};

function judge(context: RuleContext, use: Use): Report | NotChecked | undefined {
  const { variables, key, at: span, optional, applier, user } = use;
  if (!variables || !key || !applier?.object || optional || variables.defined.has(key)) return undefined;
  // The CRD of Flux's Kustomization explains `${var}` in a description.
  if (user.kind === 'CustomResourceDefinition' && user.name.endsWith('.fluxcd.io')) return undefined;
  const related = [
    relatedAt(originAt(applier.object.value, 'spec', 'postBuild'), `The Kustomization ${nameWithCluster(applier)}`),
  ];
  if (variables.isOff) {
    const message = `The Kustomization that applies this substitutes nothing, so \${${key}} arrives as it is written. Give it a postBuild.substituteFrom.`;
    return { span, message, related };
  }
  const names = [...variables.defined.keys()];
  const slip = names.find((name) => name.length >= 4 && slipsBetween(key, name) <= 1);
  if (!variables.areAllVisible && !slip)
    return { notChecked: `Not all variables of ${applier.name} are known: a source of them is not in the repository.` };
  const meant = slip ?? nearMiss(key, names);
  // A comment that explains `${name}` is no use of it.
  const { text } = context.document;
  if (!meant && /^\s*#/.test(text.slice(lineStart(text, span.start), span.start))) return undefined;
  // In a Secret, what looks like a variable may be a part of a password.
  const name = user.kind === 'Secret' ? 'this variable' : key;
  const advice = meant ? `Did you mean ${meant}?` : 'Define it, or write $${…} for text that must stay as it is.';
  return {
    span,
    message: `The Kustomization that applies this does not define ${name}. ${advice}`,
    related,
    fixes: meant ? changeTo(context, { value: key, span }, meant) : escape(context, use),
  };
}

function escape({ document }: RuleContext, { at }: Use): Fix[] {
  const start = at.start - '${'.length;
  if (!document.text.startsWith('${', start)) return [];
  return [editFix('Keep it as text, with $$', document, [insertAt(start, '$')])];
}
