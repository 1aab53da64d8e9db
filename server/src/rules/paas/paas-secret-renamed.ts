import { renameKey } from '../../document';
import { operatorFor } from '../../analysis/paas';
import { compact, type Level, paasObjectsIn, type PaasSecret } from '../../schemes/paas';
import type { Rule } from '../rule';
import { fixIfPossible } from '../shared/paas-fixes';
import { withPaas } from '../shared/subjects';

export const rule: Rule = {
  id: 'paas-secret-renamed',
  severity: 'information',
  only: withPaas,
  summary: 'The URL of a Paas secret changed since the last commit, and with it the name of its Secret.',
  doc: `A Secret is named after a hash of its URL, so whatever refers to the old name must follow. The ciphertext stays valid.

The operator deletes the old Secret. Before 0.12 it stays behind with the key in it, so with such an \`operatorVersion\` in \`.keyloupe.yaml\` this is a warning.`,
  *check({ document, repository, committed }) {
    if (!committed || committed === document) return;
    const operator = operatorFor(repository, document.path);
    for (const { kind, name, namespace, levels } of paasObjectsIn(document)) {
      const before = paasObjectsIn(committed).find(
        (old) => old.kind === kind && old.name === name && old.namespace === namespace,
      );
      for (const level of levels) {
        const old = before?.levels.find((one) => one.kind === level.kind && one.name === level.name);
        for (const [was, is] of old ? renames(old, level) : []) {
          const [oldName, newName] = [operator.secretName(was.url), operator.secretName(is.url)];
          const fate = operator.removesOldSecrets
            ? `The operator replaces the Secret ${oldName} with ${newName}.`
            : `Operator ${operator.version} makes the Secret ${newName} and leaves ${oldName} behind: delete that yourself.`;
          yield {
            span: is.key.span,
            severity: operator.removesOldSecrets ? undefined : 'warning',
            message: `This URL changed since the last commit. ${fate}`,
            fixes: fixIfPossible('Change the URL back', document, () => renameKey(document, is, was.url)),
          };
        }
      }
    }
  },
};

/** Pairs by ciphertext, or else the only URL that went with the only one that came. */
function renames(before: Level, after: Level): [PaasSecret, PaasSecret][] {
  const onlyIn = (one: Level, other: Level): PaasSecret[] =>
    one.secrets.filter(({ url }) => !other.secrets.some((secret) => secret.url === url));
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)];
  return added.flatMap((is): [PaasSecret, PaasSecret][] => {
    const alone = gone.length === 1 && added.length === 1;
    const was = gone.find(({ text }) => alone || compact(text) === compact(is.text));
    return was ? [[was, is]] : [];
  });
}
