import { isExternal, type MadeSecret, type Use } from '../../analysis/references';
import { listOf } from '../../workspace/action';
import type { Report, Rule, RuleContext } from '../rule';
import { judgeUses, madeHere, qualified, severityOf, withUse } from './uses';

const REGISTRY_TYPE = 'kubernetes.io/dockerconfigjson';

export const rule: Rule = {
  id: 'secret-wrong-shape',
  severity: 'error',
  only: withUse,
  summary: 'A Secret lacks the type or the keys that its user needs.',
  doc: `| User | Needs |
|---|---|
| \`imagePullSecrets\`, an OCIRepository, an ImageRepository | The type \`${REGISTRY_TYPE}\` |
| An Ingress, a Gateway, a CA issuer | \`tls.crt\` and \`tls.key\` |
| A GitRepository over SSH | \`identity\` and \`known_hosts\` |
| A GitRepository over HTTPS, a HelmRepository | \`username\` and \`password\`, or another login that Flux knows |
| A Bucket | \`accesskey\` and \`secretkey\`, or \`serviceaccount\` for GCP |
| \`certSecretRef\`, \`proxySecretRef\`, \`kubeConfig\` | \`ca.crt\` or a TLS pair; \`address\`; \`value\` or \`value.yaml\` |

It is a warning where the user may get by without: the kubelet passes over such a Secret, an ingress controller serves its default certificate, and a public repository needs no login.`,
  check: (context) =>
    judgeUses(
      context,
      (use) => judge(context, use),
      ({ nameAt }) => nameAt,
    ),
};

function judge({ repository }: RuleContext, use: Use): Report | undefined {
  const { nameAt: span, secrets, purpose, site } = use;
  const faults = secrets.map((secret) => (secret.site === site ? faultOf(secret, use) : undefined));
  const [[secret], [fault]] = [secrets, faults];
  if (!span || !secret || faults.includes(undefined) || isExternal(repository, use)) return undefined;
  const mustFail = purpose !== 'tls' && use.reference?.needs?.length === 1;
  return {
    span,
    severity: mustFail ? severityOf(repository, use) : 'warning',
    message: `The Secret ${qualified(secret)} ${fault}`,
    related: [madeHere(secret)],
  };
}

function faultOf({ type = 'Opaque', hasKnownType, hasAllKeys, values }: MadeSecret, use: Use): string | undefined {
  if (use.purpose === 'pull') {
    if (!hasKnownType || type.startsWith('kubernetes.io/docker') || use.reference?.evidence === 'guess')
      return undefined;
    return `has the type ${type}, so it is not used to pull images. Give it the type ${REGISTRY_TYPE} and the key .dockerconfigjson.`;
  }
  const lacking = (use.reference?.needs ?? []).map((keys) => keys.filter((key) => !values.has(key)));
  const [usual] = lacking;
  if (!usual || !hasAllKeys || lacking.some((keys) => keys.length === 0)) return undefined;
  return `lacks ${listOf(usual)}, which this ${use.user.kind} needs. It has ${listOf([...values.keys()])}.`;
}
