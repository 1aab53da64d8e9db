import { operatorFor } from '../../analysis/paas';
import { nodeAt } from '../../document';
import { paasObjectsIn } from '../../schemes/paas';
import type { Rule } from '../rule';
import { withPaas } from '../shared/subjects';

export const rule: Rule = {
  id: 'paas-version-retired',
  severity: 'error',
  only: withPaas,
  summary: 'A Paas or PaasNS is v1alpha1, which the operator no longer serves.',
  doc: `Operator 5.0 removed v1alpha1, so the API server refuses the object. The ciphertexts stay valid in v1alpha2, where \`sshSecrets\` is called \`secrets\`.

It is checked only where \`operatorVersion\` is set under \`paas\` in \`.keyloupe.yaml\`.`,
  *check({ document, repository }) {
    for (const { root } of paasObjectsIn(document).filter(({ version }) => version === 'v1alpha1')) {
      const { version, servesV1alpha1 } = operatorFor(repository, document.path);
      const span = nodeAt(document.roots[root], 'apiVersion')?.span;
      if (!span || !version || servesV1alpha1) continue;
      const message = `Operator ${version} does not serve v1alpha1. Move this to v1alpha2, or correct operatorVersion in .keyloupe.yaml.`;
      yield { span, message };
    }
  },
};
