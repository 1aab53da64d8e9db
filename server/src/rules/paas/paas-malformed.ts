import { formatPath, isNull, removeEntry } from '../../document';
import { paasObjectsIn, type ValueState } from '../../schemes/paas';
import type { Rule } from '../rule';
import { fixIfPossible, SET_AGAIN } from '../shared/paas-fixes';
import { withPaas } from '../shared/subjects';

const FAULTS: Partial<Record<ValueState, string>> = {
  'bad-base64': 'is not valid base64: it was cut short, abbreviated, or joined to another value',
  'partial-block': 'is not a whole number of RSA blocks: part of it is missing',
  empty: 'is empty, so Argo CD gets no key',
};

export const rule: Rule = {
  id: 'paas-malformed',
  severity: 'error',
  only: withPaas,
  summary: 'A secret of a Paas or PaasNS cannot be a ciphertext.',
  doc: `A ciphertext is padded base64 of whole RSA blocks: 684 characters for one block of a 4096-bit key. The operator ignores white space and punctuation, so a value may be wrapped, and \`...\` counts as empty.

Restore the value from git, or encrypt the secret again. A key with no value at all is only a warning, since in a patch that removes the entry.`,
  *check({ document, revealed }) {
    for (const secret of paasObjectsIn(document).flatMap(({ secrets }) => secrets)) {
      const fault = FAULTS[secret.state];
      // A key of an unusual size makes blocks of an unusual size.
      if (!fault || revealed.get(secret)?.plaintext?.length) continue;
      const blank = isNull(secret.scalar);
      yield {
        span: blank ? secret.key.span : secret.span,
        severity: blank ? 'warning' : undefined,
        message: `${formatPath(secret.path)} ${fault}. Restore it from git, or set it again.`,
        fixes: [
          ...SET_AGAIN.slice(blank ? 1 : 0),
          ...fixIfPossible('Remove this entry', document, () => removeEntry(document, secret)),
        ],
      };
    }
  },
};
