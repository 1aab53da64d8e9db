import { removeEntry } from '../../document';
import { familyOf, operatorFor } from '../../analysis/paas';
import { type Delivery, describeLevel, namespacesOf, type Operator, paasObjectsIn } from '../../schemes/paas';
import type { Report, Rule } from '../rule';
import { fixIfPossible } from '../shared/paas-fixes';
import { withPaas } from '../shared/subjects';

export const rule: Rule = {
  id: 'paas-secret-overridden',
  severity: 'information',
  only: withPaas,
  summary: 'One URL has a secret at two levels of a Paas, and a namespace gets only one of them.',
  doc: `Since operator 2.0 the value of a capability, a namespace or a PaasNS beats that of the Paas. In 1.x the Paas wins. Set \`operatorVersion\` under \`paas\` in \`.keyloupe.yaml\` to follow an older operator.

That is often intended. If not, remove the narrower entry.

It is a warning when a namespace, a capability or a PaasNS share a name. The operator keeps one of them, and the secrets of the others never arrive.`,
  *check({ document, repository }) {
    for (const object of paasObjectsIn(document)) {
      const [spec] = object.levels;
      if (object.secrets.length === (object.kind === 'Paas' ? spec.secrets.length : 0)) continue;
      const operator = operatorFor(repository, document.path);
      for (const { name, origin, dropped, deliveries } of namespacesOf(familyOf(repository, object), operator)) {
        for (const { key } of dropped.flatMap((one) => (one.object === object ? one.level.secrets : []))) {
          const message = `This value is never used: ${describeLevel(origin.object, origin.level)} makes ${name} too, and the operator keeps only that. Move it there, or rename one of the two.`;
          yield { span: key.span, severity: 'warning', message };
        }
        for (const winner of deliveries) {
          const rivals = [winner, ...winner.beats];
          const own = rivals.find((one) => one.object === object && (object.kind === 'PaasNS' || one.level !== spec));
          if (own && rivals.length > 1) yield report(name, own, winner, operator);
        }
      }
    }
  },
};

function report(namespace: string, own: Delivery, winner: Delivery, { version }: Operator): Report {
  const other = own === winner ? (winner.beats[0] ?? winner) : winner;
  const where = describeLevel(other.object, other.level);
  const { document } = own.object;
  return {
    span: own.secret.key.span,
    message:
      own === winner
        ? `This URL also has a secret in ${where}. In ${namespace} the value of ${describeLevel(own.object, own.level)} wins.`
        : `This value is never used: in ${namespace} the value of ${where} wins${version ? ` under operator ${version}` : ''}.`,
    related: [{ path: other.object.document.path, span: other.secret.key.span, message: `The value of ${where}.` }],
    fixes: fixIfPossible(`Remove it, and use the value of ${where}`, document, () => removeEntry(document, own.secret)),
  };
}
