import { decodeBase64 } from '../../bytes';
import {
  ENCRYPTED_DATA,
  hasLegacyData,
  isPlaceholder,
  readCiphertext,
  resemblesCiphertext,
  withValue,
} from '../../schemes/sealed';
import type { Fix, Rule } from '../rule';
import { rewriteFix, sealedSecretsOf } from '../shared/sealed-secrets';

const SET_AGAIN: Fix = { title: 'Set the value again', action: 'setValue' };

export const rule: Rule = {
  id: 'sealed-malformed',
  severity: 'error',
  summary: 'A value under encryptedData is not a possible ciphertext.',
  doc: `The controller fails the whole Secret. The value was typed in clear, cut short, or changed on the way: a folded \`>-\` scalar, for one, puts spaces between its lines.

The quick fix seals a clear value, or takes the spaces out of a ciphertext. A cut that leaves a possible ciphertext shows only with the private key.`,
  *check(context) {
    const { document } = context;
    for (const secret of sealedSecretsOf(context)) {
      if (hasLegacyData(secret)) yield { notChecked: 'The deprecated spec.data was not checked.' };
      for (const { root, key, span, text = '', ciphertext } of secret.values) {
        if (ciphertext) continue;
        const joined = text.replace(/\s+/g, '');
        if (isPlaceholder(text)) {
          yield { notChecked: `${key} is filled in later, so it was not checked.` };
        } else if (readCiphertext(joined)) {
          const join = () => withValue(document, { root, path: [...ENCRYPTED_DATA, key] }, joined);
          const message = `${key} has spaces in its ciphertext, which the controller refuses. Write it on one line.`;
          yield { span, message, fixes: rewriteFix('Remove the spaces', document, join, true) };
        } else if (resemblesCiphertext(text)) {
          const fault = decodeBase64(text) ? 'is cut short' : 'is cut short, or is not standard base64';
          yield { span, message: `${key} ${fault}. Restore it from git, or set it again.`, fixes: [SET_AGAIN] };
        } else {
          const seal = { title: 'Seal this value', action: text === '' ? 'encryptFile' : 'encryptSelection' };
          yield { span, message: `${key} is not sealed. Seal it before you commit.`, fixes: [seal] };
        }
      }
    }
  },
};
