import { graphOf } from '../../deploy';
import { formatPath, textAt } from '../../document';
import type { Repository } from '../../repository';
import { isPending, type SopsFile, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-plaintext-value',
  severity: 'error',
  only: withSops,
  summary: "A value is in clear where the file's own selector demands ciphertext.",
  doc: `The value is readable, and both sops and Flux fail on the whole file. sops even prints the value in its error.

Use Encrypt Selection, or \`keyloupe encrypt -i FILE\`. Both keep the other values' ciphertext.`,
  *check({ document, repository, source }) {
    const files = sopsFilesIn(document).filter(({ metadata, leaves }) => !metadata.cutShort && leaves.some(isPending));
    const patched = files.filter((file) => source === 'built' && isFromPatchFile(repository, file));
    if (patched.length > 0)
      yield { notChecked: 'Clear values beside those of an encrypted patch were not checked: Flux decrypts it first.' };
    for (const leaf of files.flatMap((file) => (patched.includes(file) ? [] : file.leaves.filter(isPending)))) {
      yield {
        span: (leaf.alias ?? leaf.scalar).span,
        message: `${formatPath(leaf.path)} is readable, and the file cannot be decrypted until it is encrypted. Encrypt it before you commit.`,
        fixes: [{ title: 'Encrypt this value', action: 'encryptSelection' }],
      };
    }
  },
};

/** kustomize by itself merges such a file's sops block into its target, which Flux's build never does. */
function isFromPatchFile(repository: Repository, { blocks }: SopsFile): boolean {
  const mac = textAt(blocks[0].tree, 'mac');
  const patches = graphOf(repository).appliers.flatMap(({ uses }) => uses.filter(({ role }) => role === 'patch'));
  return mac !== undefined && patches.some(({ file }) => repository.files.text(file)?.includes(mac));
}
