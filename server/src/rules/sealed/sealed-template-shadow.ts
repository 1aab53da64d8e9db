import { controllerVersion } from '../../analysis/sealed-secrets';
import { ENCRYPTED_DATA, sharesTemplateData, TEMPLATE_DATA, without, withoutLast } from '../../schemes/sealed';
import type { Rule } from '../rule';
import { destinationsIn, rewriteFix, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'sealed-template-shadow',
  severity: 'warning',
  only: withSealedSecret,
  summary: 'One key is in both encryptedData and template.data, or a template.data entry is null.',
  doc: `Which of the two reaches the Secret changed in controller 0.37: until then the template's output won, and since then the sealed value does. An upgrade therefore changes the Secret. Give the two different names.

A null entry does not hide a key. The API server drops it or rejects it, depending on how the object is applied.`,
  *check(context) {
    const { document, repository } = context;
    const sealedWins = sharesTemplateData(controllerVersion(repository, document.path));
    for (const { root, templates, sealed } of sealedSecretsOf(context)) {
      for (const { key, keySpan: span, text } of templates) {
        const removal = () =>
          rewriteFix('Remove it from template.data', document, () =>
            withoutLast(document, { root, path: [...TEMPLATE_DATA, key] }),
          );
        if (text === undefined) {
          // In a patch, null is how an entry is removed.
          if (destinationsIn(context, root).some(({ placement }) => placement?.role.endsWith('patch'))) continue;
          const message = `${key} is null, which the API server drops or rejects. Remove it, or write "" for an empty value.`;
          yield { span, message, fixes: removal() };
        } else if (sealed.some((item) => item.key === key)) {
          const result = sealedWins
            ? 'The sealed value wins; before controller 0.37 this template did'
            : 'This template wins; from controller 0.37 the sealed value does';
          const unseal = () => without(document, { root, path: [...ENCRYPTED_DATA, key] });
          yield {
            span,
            message: `${key} is also in encryptedData. ${result}. Rename or remove one.`,
            fixes: [...removal(), ...rewriteFix('Remove it from encryptedData', document, unseal)],
          };
        }
      }
    }
  },
};
