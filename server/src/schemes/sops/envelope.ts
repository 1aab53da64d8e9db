import { remember } from '../../collections';
import { ByDocument, type Document } from '../../document';
import type { Envelope, Failure, ProtectedValue, Revealed } from '../scheme';
import { type SopsFile, sopsFilesIn } from './file';
import { openFile } from './open';
import { displayed } from './value';
import { isCommentItem, type SopsLeaf } from './walk';

const NO_KEY: Failure = { kind: 'no-key', message: 'None of your keys opens this file.' };
const DAMAGED: Failure = {
  kind: 'damaged',
  message: 'This value does not decrypt: it was edited, copied from another file, or its key was renamed or moved.',
};

const envelopes = new ByDocument<Envelope[]>();

export function sopsEnvelopes(document: Document): Envelope[] {
  return remember(envelopes, document, () => sopsFilesIn(document).map(toEnvelope));
}

function protectedLeaves(file: SopsFile): Map<ProtectedValue, SopsLeaf> {
  const leaves = new Map<ProtectedValue, SopsLeaf>();
  for (const leaf of file.leaves) {
    if (!leaf.selected || leaf.state === 'empty' || isCommentItem(leaf)) continue;
    const { root, path } = leaf;
    leaves.set({ root, path, span: (leaf.alias ?? leaf.scalar).span, encrypted: leaf.state !== 'clear' }, leaf);
  }
  return leaves;
}

/** Decrypting a whole file never asks for the list of its values. */
function toEnvelope(file: SopsFile): Envelope {
  let known: Map<ProtectedValue, SopsLeaf> | undefined;
  let listed: ProtectedValue[] | undefined;
  const leaves = (): Map<ProtectedValue, SopsLeaf> => (known ??= protectedLeaves(file));
  return {
    scheme: 'sops',
    roots: file.roots,
    get values() {
      return (listed ??= [...leaves().keys()]);
    },
    async reveal(wanted, keys) {
      const { open } = await openFile(file, keys);
      const values = wanted.map((one): Revealed => {
        const value = open?.values.get(leaves().get(one) as SopsLeaf);
        return value ? { plaintext: displayed(value) } : { failure: open ? DAMAGED : NO_KEY };
      });
      return { values, altered: open && !open.intact && open.damaged.length === 0 };
    },
  };
}
