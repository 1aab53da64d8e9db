import { type Entry, entriesOf, renameKey } from '../../document';
import { type Level, PAAS_TYPES, type PaasObject, paasObjectsIn } from '../../schemes/paas';
import type { Report, Rule } from '../rule';
import { misspeltTypes } from '../shared/misspelt-type';
import { fixIfPossible } from '../shared/paas-fixes';

export const rule: Rule = {
  id: 'paas-wrong-field',
  severity: 'error',
  summary: 'A Paas or PaasNS uses the secret field of another API version, or its apiVersion or kind is misspelt.',
  doc: `v1alpha1 reads \`sshSecrets\`, and v1alpha2 reads \`secrets\`. The API server refuses or drops the other field, and no Secret is made. Only v1alpha2 has secrets for a single namespace. The kind is \`PaasNS\`, although some of the operator's own examples spell it otherwise.

The fix renames the field. The ciphertext stays valid.`,
  *check(context) {
    // The operator gains API versions, so one that is well formed is left to the schema, which says that it has none.
    yield* misspeltTypes(context, PAAS_TYPES).filter(({ severity }) => severity !== 'warning');
    for (const object of paasObjectsIn(context.document)) {
      const { version, levels } = object;
      if (version !== 'v1alpha1' && version !== 'v1alpha2') continue;
      for (const level of levels) yield* level.fields.flatMap((field) => judge(object, level, field) ?? []);
    }
  },
};

function judge(
  { document, root, version, field }: PaasObject,
  level: Level,
  { key, value }: Entry,
): Report | undefined {
  if (version === 'v1alpha1' && level.kind === 'namespace') {
    const message = 'In v1alpha1 namespaces is a list of names, with no secrets. Use a PaasNS, or move to v1alpha2.';
    return { span: key.span, message };
  }
  if (key.value === field) return undefined;
  const both = level.fields.length > 1;
  const advice =
    both && entriesOf(value).length > 0 ? `Move its entries to ${field}.` : both ? 'Remove it.' : 'Rename it.';
  const address = { root, path: [...(level.path ?? []), key.value] };
  return {
    span: key.span,
    message: `${version} reads ${field}, not ${key.value}, so no namespace gets these secrets. ${advice}`,
    fixes: fixIfPossible(`Rename to ${field}`, document, () => renameKey(document, address, field), true),
  };
}
