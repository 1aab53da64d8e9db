import { formatPath } from '../../document';
import { isPending, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-plaintext-value',
  severity: 'error',
  only: withSops,
  summary: "A value is in clear where the file's own selector demands ciphertext.",
  doc: `The value is readable, and both sops and Flux fail on the whole file. sops even prints the value in its error.

Use Encrypt Selection, or \`keyloupe encrypt -i FILE\`. Both keep the other values' ciphertext.`,
  *check({ document }) {
    const files = sopsFilesIn(document).filter(({ metadata }) => !metadata.cutShort);
    for (const leaf of files.flatMap(({ leaves }) => leaves.filter(isPending))) {
      yield {
        span: (leaf.alias ?? leaf.scalar).span,
        message: `${formatPath(leaf.path)} is readable, and the file cannot be decrypted until it is encrypted. Encrypt it before you commit.`,
        fixes: [{ title: 'Encrypt this value', action: 'encryptSelection' }],
      };
    }
  },
};
