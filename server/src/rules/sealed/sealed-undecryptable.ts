import { openingOf } from '../../schemes/sealed';
import type { Rule } from '../rule';
import { sealedSecretsOf } from '../shared/sealed-secrets';

export const rule: Rule = {
  id: 'sealed-undecryptable',
  severity: 'error',
  needsKey: true,
  summary: "A sealed value does not open under the SealedSecret's name, namespace and scope.",
  doc: `The controller says only "no key could decrypt secret". With its private key, Keyloupe tries the other scopes, and the names that it finds in the template, in git's HEAD and in files with the same ciphertext. The message says which one the value was sealed for, and the quick fix reseals it.

When no value opens under any guess, the file is taken to be for another cluster's key and is reported as not checked.`,
  *check(context) {
    for (const value of sealedSecretsOf(context).flatMap(({ values }) => values)) {
      const revealed = context.revealed.get(value);
      if (revealed?.failure?.kind !== 'damaged') continue;
      const [advice, fix] = openingOf(revealed)
        ? ['Reseal it, or undo the change.', { title: 'Reseal for this name and scope', action: 'reseal' }]
        : ['Set it again.', { title: 'Set the value again', action: 'setValue' }];
      yield { span: value.span, message: `${revealed.failure.message} ${advice}`, fixes: [fix] };
    }
  },
};
