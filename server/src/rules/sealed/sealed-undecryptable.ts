import { openingOf, type SealedFailure } from '../../schemes/sealed';
import type { Fix, Rule } from '../rule';
import { sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

const SET_AGAIN: Fix = { title: 'Set the value again', action: 'setValue' };
const RESEAL: Fix = { title: 'Reseal for this name and scope', action: 'reseal' };

export const rule: Rule = {
  id: 'sealed-undecryptable',
  severity: 'error',
  needsKey: true,
  only: withSealedSecret,
  summary: "A sealed value does not open under the SealedSecret's name, namespace and scope.",
  doc: `The controller says only "no key could decrypt secret". With its private key, Keyloupe tries the other scopes, and the names that it finds in the template, in git's HEAD and in files with the same ciphertext. The message says which one the value was sealed for, and the quick fix reseals it.

When none of your keys fits any value, the file is taken to be another cluster's, and is not checked. One such value beside others that open is reported, unless you lack the key of the configured certificate. The controller renews its key every 30 days, so check with a backup of all its keys.`,
  *check(context) {
    const { revealed } = context;
    for (const { values } of sealedSecretsOf(context)) {
      const someOpen = values.some((value) => openingOf(revealed.get(value)));
      for (const value of values) {
        const { key, span } = value;
        const failure: SealedFailure | undefined = revealed.get(value)?.failure;
        if (failure?.kind === 'damaged') {
          const [advice, fix] = openingOf(revealed.get(value))
            ? ['Reseal it, or undo the change.', RESEAL]
            : ['Set it again, or undo the change.', SET_AGAIN];
          yield { span, message: `${failure.message} ${advice}`, fixes: [fix] };
        } else if (failure && someOpen && !failure.awaitsKey) {
          const message = `${key} does not open, although other values here do. It is damaged, for another cluster, or for a key of the controller that you lack. Check it with a fresh backup of all the keys, or set it again.`;
          yield { span, message, fixes: [SET_AGAIN] };
        }
      }
    }
  },
};
