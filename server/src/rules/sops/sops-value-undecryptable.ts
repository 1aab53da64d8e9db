import { formatPath } from '../../document';
import type { Rule } from '../rule';
import { withOpenedSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-value-undecryptable',
  severity: 'error',
  needsKey: true,
  only: withOpenedSops,
  summary: "A value does not decrypt, although the file's key is right.",
  doc: `Ciphertext is bound to its key and all the keys above it, so renaming or moving any of them by hand breaks it. So does copying it from another file. Both sops and Flux fail on the whole file.

Rename with \`keyloupe rename\`. After a rename by hand, the quick fix finds the old name in the saved file or in git, and encrypts the value for its new place.`,
  *check({ opened }) {
    for (const { path, scalar, state } of opened.flatMap(({ damaged }) => damaged)) {
      if (state !== 'encrypted') continue;
      yield {
        span: scalar.span,
        message: `${formatPath(path)} does not decrypt: its key was renamed or moved, or it was edited or copied from another file. Undo that, or set it again.`,
        fixes: [
          { title: 'Encrypt it for its new place', action: 'rebind' },
          { title: 'Set the value again', action: 'setValue' },
        ],
      };
    }
  },
};
