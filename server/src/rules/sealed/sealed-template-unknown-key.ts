import type { Document } from '../../document';
import { type KeyReference, keyReferences } from '../../gotemplate';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { controllerVersion } from '../../analysis/sealed-secrets';
import {
  type Item,
  itemsAt,
  parseTemplate,
  readSealedSecret,
  referenceTo,
  type SealedEnvelope,
  TEMPLATE_STRING_DATA,
  templateContext,
  TemplateSource,
} from '../../schemes/sealed';
import { editFix, type Report, type Rule } from '../rule';
import { destinationsIn, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'sealed-template-unknown-key',
  severity: 'error',
  only: withSealedSecret,
  summary: 'A template reads a key that does not exist, and prints <no value> or nothing.',
  doc: `The controller reports no error: \`{{ .pasword }}\` prints \`<no value>\`, and \`{{ index . "pasword" }}\` prints nothing. So does \`{{ .tls.crt }}\`, which looks for \`crt\` inside \`tls\`.

Templates see the keys of \`encryptedData\`, including those that an overlay adds. From controller 0.37 they also see the raw text of the other \`template.data\` entries. A reference guarded by \`default\`, \`if\` or \`with\` is not reported. A template that reads its own key, with no sealed value of that name, gets its own raw text: that is a warning.`,
  *check(context) {
    const { document, repository } = context;
    const version = controllerVersion(repository, document.path);
    for (const secret of sealedSecretsOf(context).filter(({ templates }) => templates.length > 0)) {
      const destinations = destinationsIn(context, secret.root);
      const finals = destinations.map(({ node }) => readSealedSecret(node));
      const keys = [...new Set([secret, ...finals].flatMap((one) => [...templateContext(one, version).keys()]))];
      for (const item of secret.templates) {
        const parsed = parseTemplate(item, version);
        const references = (parsed.ok ? keyReferences(parsed.template) : []).filter(({ guarded }) => !guarded);
        const isSealed = [secret, ...finals].some(({ sealed }) => sealed.some(({ key }) => key === item.key));
        const missing = references.filter(({ key }) => !keys.includes(key));
        const circular = references.filter(({ key }) => key === item.key && keys.includes(key) && !isSealed);
        if (missing.length + circular.length > 0 && destinations.some(({ uncertain }) => uncertain)) {
          yield { notChecked: `The keys that ${item.key} reads were not checked: an overlay may add them.` };
          continue;
        }
        const source = new TemplateSource(document.text, item.scalar);
        for (const reference of missing) yield report(document, source, secret, item, reference, keys);
        for (const { key, span } of circular) {
          const message = `There is no sealed ${key}, so this gives the raw text of this same template. Seal the value under another key, and read that.`;
          yield { span: source.toFile(span), severity: 'warning', message };
        }
      }
    }
  },
};

function report(
  document: Document,
  source: TemplateSource,
  secret: SealedEnvelope,
  item: Item,
  { key, rest, form, span, keySpan }: KeyReference,
  keys: readonly string[],
): Report {
  const written = [key, ...rest].join('.');
  const meant = keys.includes(written)
    ? written
    : nearMiss(
        written,
        keys.filter((one) => one !== item.key),
      );
  const result = form === 'field' ? '<no value>' : 'nothing';
  const has = (items: readonly Item[]): boolean => items.some((one) => one.key === key);
  const advice = (): string => {
    if (meant === written) return `Write index . "${written}".`;
    if (has(itemsAt(secret.node, TEMPLATE_STRING_DATA))) return 'Templates do not see stringData.';
    if (has(secret.templates)) return 'Before controller 0.37, templates see only encryptedData.';
    return meant ? `Did you mean ${meant}?` : 'Add it to encryptedData, or give it a default.';
  };
  const edit =
    meant &&
    (form === 'index'
      ? source.replace(keySpan, meant)
      : source.replace(span, referenceTo(meant, item.scalar.value, span)));
  const title = meant === written ? 'Use index' : `Change it to ${meant}`;
  const add = { title: `Seal a value for ${key}`, action: 'addSealedValue', argument: key };
  const canAdd = !edit && rest.length === 0 && !has(secret.templates);
  return {
    span: source.toFile(span),
    message: `There is no key ${key}, so this gives ${result}. ${advice()}`,
    fixes: [...(edit ? [editFix(title, document, [edit], meant === written)] : []), ...(canAdd ? [add] : [])],
  };
}
