import { graphOf } from '../../deploy';
import { formatPath, textAt } from '../../document';
import type { Repository } from '../../repository';
import { evidenceAmongSecrets } from '../../schemes/credentials';
import { secretText } from '../../schemes/secret-content';
import { isPending, type SopsFile, sopsFilesIn, type SopsLeaf } from '../../schemes/sops';
import type { NotChecked, Report, Rule } from '../rule';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-plaintext-value',
  severity: 'error',
  only: withSops,
  summary: "A value is in clear where the file's own selector demands ciphertext.",
  doc: `The value is readable, and both sops and Flux fail on the whole file. sops even prints the value in its error.

Use Encrypt Selection, or \`keyloupe encrypt -i FILE\`. Both keep the other values' ciphertext.`,
  *check({ document, repository, source }) {
    for (const file of sopsFilesIn(document)) {
      const pending = file.metadata.cutShort ? [] : file.leaves.filter(isPending);
      const isPatched = pending.length > 0 && source === 'built' && isFromPatchFile(repository, file);
      yield* pending.map((leaf) => judge(leaf, isPatched));
    }
  },
};

/** Beside an encrypted patch a clear value does no harm, unless it is a secret. */
function judge({ path, scalar, alias }: SopsLeaf, isPatched: boolean): Report | NotChecked {
  if (isPatched && !evidenceAmongSecrets(String(path.at(-1)), secretText(path[0], scalar.value)))
    return { notChecked: 'Clear values beside those of an encrypted patch were not checked: Flux decrypts it first.' };
  const effect = isPatched ? '' : ', and the file cannot be decrypted until it is encrypted';
  return {
    span: (alias ?? scalar).span,
    message: `${formatPath(path)} is readable${effect}. Encrypt it before you commit.`,
    fixes: [{ title: 'Encrypt this value', action: 'encryptSelection' }],
  };
}

/** kustomize by itself merges such a file's sops block into its target, which Flux's build never does. */
function isFromPatchFile(repository: Repository, { blocks }: SopsFile): boolean {
  const mac = textAt(blocks[0].tree, 'mac');
  const patches = graphOf(repository).appliers.flatMap(({ uses }) => uses.filter(({ role }) => role === 'patch'));
  return mac !== undefined && patches.some(({ file }) => repository.files.text(file)?.includes(mac));
}
