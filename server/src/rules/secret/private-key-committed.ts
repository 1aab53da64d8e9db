import { decodeBase64 } from '../../bytes';
import { formatPath, leavesOf, type ScalarNode, touches } from '../../document';
import { isManifest } from '../../kubernetes';
import { resolve } from '../../paths';
import { mayHoldPrivateKey, privateKeysIn } from '../../schemes/private-keys';
import { holdsPrivateKey } from '../../schemes/secret-content';
import type { Rule } from '../rule';

const BASE64 = /^[A-Za-z0-9+/=\r\n]{60}/;
// A kubeconfig in a Secret has its key in base64 twice over.
const LONG_WORD = /\b[A-Za-z0-9+/]{40}/;
const KEY_FILE = /^(#.*\r?\n|\r?\n){0,20}(AGE-SECRET-KEY-|-----BEGIN )/;
const READABLE = 'a private key that anyone with this repository can read';

export const rule: Rule = {
  id: 'private-key-committed',
  severity: 'error',
  readsBrokenFiles: true,
  mayLeak: ({ text }) => mayHoldPrivateKey(text),
  summary: 'A file holds an age identity or a private key in clear.',
  doc: `It is looked for in every text file that git tracks or would add, bare or in base64: a key file, a page of notes, a script, a kubeconfig, a Talos bundle, the backup of a controller's key. Encrypt it or move it out of the repository. If it was ever pushed, replace the key: git history keeps it.

Only unmistakable keys count: a whole PEM or SSH key with no passphrase, a whole PGP private key, or an age identity with a valid checksum.`,
  *check({ document, repository: { files, root } }) {
    if (!mayHoldPrivateKey(document.text) && !LONG_WORD.test(document.text)) return;
    const inManifests = leavesOf(document, isPrivateKey).filter(
      (leaf) => !leaf.alias && isManifest(document.roots[leaf.root]),
    );
    for (const { path, scalar } of inManifests) {
      yield {
        span: scalar.span,
        message: `${formatPath(path)} holds ${READABLE}. Encrypt it, and replace the key if it was pushed.`,
        fixes: [{ title: 'Encrypt this value', action: 'encryptSelection' }],
      };
    }
    const keys = privateKeysIn(document.text);
    // A folder that git knows nothing of is where a key file belongs.
    if (keys.length > 0 && KEY_FILE.test(document.text) && !files.kindOf(resolve(root, '.git'))) return;
    for (const span of keys) {
      if (inManifests.some(({ scalar }) => touches(scalar.span, span.start))) continue;
      const message = `This is ${READABLE}. Encrypt it or move it out of the repository, and replace the key if it was pushed.`;
      yield { span, message, concealed: true };
    }
  },
};

function isPrivateKey({ value }: ScalarNode): boolean {
  if (value.length < 60 || value.startsWith('ENC[')) return false;
  const decoded = BASE64.test(value) ? (decodeBase64(value)?.toString() ?? '') : '';
  return holdsPrivateKey(value) || holdsPrivateKey(decoded) || privateKeysIn(decoded).length > 0;
}
