import { formatPath } from '../../document';
import { bindingOf, formerNameOf, namesAround } from '../../analysis/paas';
import { nameWithDigest, type PaasFailure, paasObjectsIn } from '../../schemes/paas';
import type { Fix, Rule } from '../rule';
import { SET_AGAIN } from '../shared/paas-fixes';
import { withPaas } from '../shared/subjects';

export const rule: Rule = {
  id: 'paas-undecryptable',
  severity: 'error',
  needsKey: true,
  only: withPaas,
  summary: "A secret of a Paas or PaasNS does not decrypt with the operator's key.",
  doc: `A value opens only under the name of its Paas; in a PaasNS, that is the Paas that owns the namespace. A value that was copied from another Paas, or that outlived a rename, is refused. Under \`spec.namespaces\` the operator's webhook lets it in, and it fails later.

The message names the Paas that it was encrypted for when the repository or the last commit has that name, and the quick fix encrypts it for the right one. When none of an object's values fits one of your keys, they are for another cluster, and are not checked. One such value beside others that open is only a warning, since a rotation can leave it on an older key.`,
  *check({ document, repository, revealed, committed }) {
    for (const object of paasObjectsIn(document)) {
      const someOpen = object.secrets.some((secret) => revealed.get(secret)?.plaintext?.length);
      for (const secret of object.secrets) {
        const failure: PaasFailure | undefined = revealed.get(secret)?.failure;
        if (secret.state !== 'ciphertext' || !failure) continue;
        const { span } = secret;
        const path = formatPath(secret.path);
        if (failure.kind === 'no-key') {
          const message = `${path} does not open, although other values here do. It is damaged, or for a key of the operator that you lack. Check it with all the operator's keys, or set it again.`;
          if (someOpen) yield { span, severity: 'warning', message, fixes: SET_AGAIN };
          continue;
        }
        if (!failure.otherName) {
          yield { span, message: `${path} does not decrypt. ${failure.message} Set it again.`, fixes: SET_AGAIN };
          continue;
        }
        const versions = [document, committed].flatMap((version) => (version ? paasObjectsIn(version) : []));
        const other = nameWithDigest(namesAround(repository, versions), failure.otherName);
        const { owner, accepted } = bindingOf(repository, object);
        const right = owner ?? accepted.join(' or ');
        const rebind: Fix =
          other === formerNameOf(object, committed)
            ? { title: `Encrypt every value for ${right}`, action: 'renamePaas', argument: other }
            : { title: `Encrypt it for ${right}`, action: 'rebindPaasValue', argument: other };
        yield {
          span,
          message: `${path} was encrypted for ${other ? `the Paas ${other}` : 'another Paas'}, so it does not decrypt for ${right}. Encrypt it again.`,
          fixes: [...(other ? [rebind] : []), ...SET_AGAIN],
        };
      }
    }
  },
};
