import type { MadeSecret } from '../../analysis/references';
import { doubtAbout } from '../../deploy';
import { controllerDialect, keyReferences, parse } from '../../gotemplate';
import { fieldsAt, listAt, type Scalar, settingAt } from '../../kubernetes';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { referenceTo, TemplateSource } from '../../schemes/sealed';
import { listOf } from '../../workspace/action';
import { editFix, type Report, type Rule, type RuleContext } from '../rule';
import { merged } from '../shared/flux';
import { isApplied, secretsMadeIn, withMaker } from './uses';

// What the operator adds to Sprig. A template with a function that is newer still is not checked.
const FUNCTIONS = `pkcs12key pkcs12keyPass pkcs12cert pkcs12certPass pemToPkcs12 pemToPkcs12Pass fullPemToPkcs12
  fullPemToPkcs12Pass pemTruststoreToPKCS12 pemTruststoreToPKCS12Pass filterPEM filterCertChain jwkPublicKeyPem
  jwkPrivateKeyPem rsaDecrypt toYaml fromYaml`.split(/\s+/);

export const rule: Rule = {
  id: 'external-secret-template-key',
  severity: 'error',
  only: withMaker,
  summary: "An ExternalSecret's template reads a key that its data does not fetch.",
  doc: `A template sees the \`secretKey\` of each entry under \`data\`, and not the name in the store. With another, the operator fails or writes an empty value. An ExternalSecret with \`dataFrom\` is not checked, since its keys are known only to the store.`,
  check: (context) =>
    merged(context.document.text.includes('{{') ? secretsMadeIn(context).flatMap((one) => judge(context, one)) : []),
};

function judge(context: RuleContext, secret: MadeSecret): Report[] {
  const { maker } = secret;
  if (!maker.kind.endsWith('ExternalSecret') || maker.source.encrypted) return [];
  const spec = maker.kind === 'ExternalSecret' ? ['spec'] : ['spec', 'externalSecretSpec'];
  const keys = listAt(maker.value, ...spec, 'data').map((item) => settingAt(item, 'secretKey')?.value ?? '');
  const isOpen = listAt(maker.value, ...spec, 'dataFrom').length > 0 || keys.some((key) => key.includes('${'));
  if (isOpen || keys.length === 0 || doubtAbout(maker, 'spec')) return [];
  const severity = isApplied(context.repository, secret) ? 'error' : 'warning';
  return fieldsAt(maker.unsubstituted ?? maker.value, ...spec, 'target', 'template', 'data')
    .flatMap(({ value }) =>
      value.kind === 'scalar' && value.span.file === context.document.path ? unknownKeys(context, value, keys) : [],
    )
    .map((report) => ({ ...report, severity }));
}

function unknownKeys({ document }: RuleContext, template: Scalar, keys: readonly string[]): Report[] {
  const sprig = controllerDialect();
  const parsed = parse(template.value, {
    dialect: { ...sprig, functions: new Set([...sprig.functions, ...FUNCTIONS]) },
  });
  const missing = (parsed.ok ? keyReferences(parsed.template) : []).filter(
    ({ key, guarded }) => !guarded && !keys.includes(key) && !key.includes('${'),
  );
  return missing.map(({ key, rest, form, span, keySpan }) => {
    const source = new TemplateSource(document.text, template);
    const meant = nearMiss([key, ...rest].join('.'), keys);
    const edit =
      meant &&
      (form === 'index'
        ? source.replace(keySpan, meant)
        : source.replace(span, referenceTo(meant, template.value, span)));
    return {
      span: source.toFile(span),
      message: `Nothing under data has the secretKey ${key}. ${meant ? `Did you mean ${meant}?` : `There is ${listOf(keys)}.`}`,
      fixes: edit ? [editFix(`Change it to ${meant}`, document, [edit])] : [],
    };
  });
}
