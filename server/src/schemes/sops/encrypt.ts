// A file's first encryption.
import { applyEdits, type Document, parse, reparse } from '../../document';
import { encodeText } from '../../encoding';
import type { Keys } from '../../keys';
import { UserError } from '../../user-error';
import { newDataKey, wrapDataKey } from './data-key';
import { addBlock } from './metadata-edit';
import type { KeyGroups } from './recipients';
import { refuseMetadataKeys, refuseUnwritable } from './refusals';
import { DEFAULT_SELECTOR, describeSelector, isValidSelector, type Selector } from './selector';
import { sign, type Signing } from './sign';
import { valueOf } from './value';
import { isPending, walk } from './walk';

/** What a creation rule decides. */
export interface Policy extends KeyGroups {
  readonly selector: Selector;
  readonly macOnlyEncrypted: boolean;
}

export async function encryptDocument(
  plain: Document,
  policy: Policy,
  keys: Keys,
  options: Pick<Signing, 'now' | 'replace'>,
): Promise<Document> {
  if (plain.format !== 'binary') return encryptTree(plain, policy, keys, options);
  if (plain.encoding !== 'invalid' && plain.text.includes('ENC[AES256_GCM,data:')) {
    const message = 'The file holds ENC[…] values but no sops block that can be read, so it may be damaged.';
    throw new UserError('stray-ciphertext', message, 'Restore it from git.');
  }
  const content = valueOf('str', encodeText(plain));
  if (content.plaintext.length === 0)
    throw new UserError('nothing-to-encrypt', 'The file is empty.', 'Give it content first.');
  const envelope = parse(plain.path, '{\n\t"data": "…"\n}\n', { format: 'json' });
  const whole = { ...policy, selector: DEFAULT_SELECTOR };
  const { text } = await encryptTree(envelope, whole, keys, { now: options.now, replace: () => content });
  return parse(plain.path, text, { format: 'binary' });
}

async function encryptTree(
  plain: Document,
  policy: Policy,
  keys: Keys,
  options: Pick<Signing, 'now' | 'replace'>,
): Promise<Document> {
  refuseUnwritable(plain);
  refuseMetadataKeys(plain);
  refuseIneffective(plain, policy.selector);
  const key = newDataKey();
  const protection = { ...policy, ...(await wrapDataKey(key, policy, keys)) };
  // Empty documents get no block: kustomize rejects one that holds nothing else.
  const blocks = plain.roots.flatMap((root) => (root.kind === 'map' ? addBlock(plain, root, protection) : []));
  return sign(reparse(plain, applyEdits(plain.text, blocks)), { ...options, key, comments: true });
}

function refuseIneffective(plain: Document, selector: Selector): void {
  if (!isValidSelector(selector)) {
    const message = `Go rejects the pattern in ${selector.field}, and sops would silently treat it as matching nothing.`;
    throw new UserError('bad-selector', message, 'Rewrite it without look-ahead, look-behind or back-references.');
  }
  const { leaves } = walk(plain, selector);
  if (leaves.some(({ state }) => state === 'encrypted' || state === 'malformed')) {
    const message = 'The file holds ENC[…] values but no sops block, so their data key is lost.';
    throw new UserError('stray-ciphertext', message, 'Restore the sops block from git, or type those values again.');
  }
  if (!leaves.some(isPending)) {
    const message = `No value here is covered by ${describeSelector(selector)}, so the file would only look encrypted.`;
    throw new UserError('nothing-to-encrypt', message, 'Give this file a rule in .sops.yaml that covers its values.');
  }
}
