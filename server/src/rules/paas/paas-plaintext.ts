import { formatPath } from '../../document';
import { paasObjectsIn } from '../../schemes/paas';
import type { Rule } from '../rule';

export const rule: Rule = {
  id: 'paas-plaintext',
  severity: 'error',
  summary: 'A secret of a Paas or PaasNS is not encrypted.',
  doc: `A Paas is readable by everyone in the cluster, and the operator refuses a value that it cannot decrypt. Base64 is not encryption.

Use Encrypt Selection, or \`keyloupe encrypt -i FILE\`. If the value was ever pushed, replace it. A placeholder such as \`\${DEPLOY_KEY}\` is not checked.`,
  *check({ document }) {
    for (const { state, path, span } of paasObjectsIn(document).flatMap(({ secrets }) => secrets)) {
      if (state === 'deferred') yield { notChecked: 'A Paas secret that is filled in later was not checked.' };
      if (state !== 'clear') continue;
      yield {
        span,
        message: `${formatPath(path)} is not encrypted: anyone can read it, and the operator refuses it. Encrypt it before you commit.`,
        fixes: [{ title: 'Encrypt this value', action: 'encryptSelection' }],
      };
    }
  },
};
