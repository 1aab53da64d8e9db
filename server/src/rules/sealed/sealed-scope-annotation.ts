import { entryOf, entrySpan, nodeAt, scalarAt, typeOf } from '../../document';
import {
  meansTrue,
  notedBinding,
  openingOf,
  scopeAnnotation,
  TEMPLATE,
  WIDE_SCOPES,
  withoutLast,
  withScope,
  withValue,
} from '../../schemes/sealed';
import type { Rule } from '../rule';
import { destinationsIn, rewriteFix, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'sealed-scope-annotation',
  severity: 'error',
  only: withSealedSecret,
  summary: 'A scope annotation has no effect: it is only on the template, or is not the string "true".',
  doc: `The controller reads the scope from the SealedSecret's own \`metadata.annotations\`, and only the exact string counts. Anything else leaves the scope strict, and values sealed for a wider one do not open.

\`\`\`yaml
metadata:
  annotations:
    sealedsecrets.bitnami.com/namespace-wide: "true"
\`\`\``,
  *check(context) {
    const { document, revealed } = context;
    for (const secret of sealedSecretsOf(context)) {
      const { node, root, binding, values } = secret;
      for (const scope of WIDE_SCOPES) {
        const path = ['metadata', 'annotations', scopeAnnotation(scope)];
        // Values that were sealed as strict work today, and the annotation would break them.
        const isSafe = values.every((value) => openingOf(revealed.get(value))?.binding.scope === scope);
        const own = scalarAt(node, ...path);
        const isText = own && typeOf(own).type === 'str';
        if (own && meansTrue(own.value) && !(isText && own.value === 'true')) {
          const quote = () => withValue(document, { root, path }, 'true');
          const message = `Only the string "true", in quotes and in lower case, makes a SealedSecret ${scope}.`;
          yield { span: own.span, message, fixes: rewriteFix('Write "true"', document, quote, isSafe || !isText) };
          continue;
        }

        const noted = entryOf(nodeAt(node, ...TEMPLATE, 'metadata', 'annotations'), scopeAnnotation(scope));
        if (!noted || notedBinding(secret).scope !== scope) continue;
        const scopes = [binding, ...destinationsIn(context, root)].map((one) => one.scope);
        const isHarmless = values.length > 0 && values.every((value) => revealed.get(value)?.plaintext);
        if (scopes.includes(scope) || scopes.includes('cluster-wide') || isHarmless) continue;
        const remove = () => withoutLast(document, { root, path: [...TEMPLATE, ...path] });
        yield {
          span: entrySpan(noted),
          message: `The controller does not read a scope from the template, so this SealedSecret is ${binding.scope}. Put the annotation in the top-level metadata.`,
          fixes: [
            ...rewriteFix('Add it to the top-level metadata', document, () => withScope(document, root, scope), isSafe),
            ...rewriteFix('Remove it', document, remove),
          ],
        };
      }
    }
  },
};
