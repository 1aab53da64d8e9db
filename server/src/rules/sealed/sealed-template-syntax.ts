import type { Document } from '../../document';
import { controllerDialect, keyReferences, type Problem, render } from '../../gotemplate';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { controllerVersion } from '../../analysis/sealed-secrets';
import {
  type Item,
  parseTemplate,
  readsAsBoolean,
  readSealedSecret,
  referenceTo,
  type SealedEnvelope,
  templateContext,
  TemplateSource,
} from '../../schemes/sealed';
import { editFix, type NotChecked, type Report, type Rule, type RuleContext } from '../rule';
import { destinationsIn, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

const HELM_ONLY = ['toYaml', 'fromYaml', 'required', 'include', 'tpl', 'lookup'];

export const rule: Rule = {
  id: 'sealed-template-syntax',
  severity: 'error',
  only: withSealedSecret,
  summary: 'A template does not parse, calls an unknown function, or fails whatever the sealed values are.',
  doc: `Each \`template.data\` value is a Go template, and one that fails takes the whole Secret with it. A key with a dash, or one that starts with a digit, cannot follow a dot: write \`{{ index . "db-host" }}\`.

The functions are Go's and Sprig's; Helm's own, such as \`toYaml\` and \`required\`, do not exist. Set \`controllerVersion\` in \`.keyloupe.yaml\` if your controller is older than the newest.`,
  *check(context) {
    const version = controllerVersion(context.repository, context.document.path);
    for (const secret of sealedSecretsOf(context)) {
      for (const item of secret.templates) yield* checkTemplate(context, secret, item, version);
    }
  },
};

function checkTemplate(
  context: RuleContext,
  secret: SealedEnvelope,
  item: Item,
  version: string | undefined,
): (Report | NotChecked)[] {
  const { document } = context;
  const report = ({ kind, message, span }: Problem, verb: string): Report | NotChecked =>
    kind === 'limit'
      ? { notChecked: `The template ${item.key} was not checked: ${message}` }
      : {
          span: new TemplateSource(document.text, item.scalar).toFile(span),
          message: `${item.key} ${verb}: ${message}`,
        };

  if (readsAsBoolean(item.scalar)) {
    const { span, value } = item.scalar;
    const message = `kubectl reads ${item.key} as a boolean, which template.data cannot hold. Put it in quotes.`;
    const fixes = [editFix('Put the value in quotes', document, [{ span, text: `"${value}"` }], true)];
    return [{ span: item.span, severity: 'warning', message, fixes }];
  }
  const parsed = parseTemplate(item, version);
  if (!parsed.ok) {
    const keys = [...templateContext(secret, version).keys()];
    return [explained(document, item, parsed.problem, keys, version) ?? report(parsed.problem, 'does not parse')];
  }
  // Hidden values only, so that no message can hold one.
  const references = keyReferences(parsed.template);
  for (const { node, uncertain } of destinationsIn(context, secret.root)) {
    const final = readSealedSecret(node);
    const values = templateContext(final, version);
    const lacksKey = references.some(({ key, guarded }) => !guarded && !values.has(key));
    if (uncertain || lacksKey || !final.templates.some(({ text }) => text === item.text)) continue;
    const rendered = render(parsed.template, values);
    if (!rendered.ok) return [report(rendered.problem, 'fails when it is rendered')];
  }
  return [];
}

/** The mistakes that have a better message than the parser's. */
function explained(
  document: Document,
  { scalar }: Item,
  { span, unknownFunction }: Problem,
  keys: readonly string[],
  version: string | undefined,
): Report | undefined {
  const source = new TemplateSource(document.text, scalar);
  const field = [...scalar.value.matchAll(/(?<=[\s({|=])\$?\.(\w[\w.-]*\w)/g)]
    .map((match) => ({ key: match[1] ?? '', start: match.index, end: match.index + match[0].length }))
    .find(
      ({ key, start, end }) =>
        start <= span.end && span.start <= end && /^\d|-/.test(key) && (keys.includes(key) || !/^\d+$/.test(key)),
    );
  if (field && !unknownFunction) {
    const edit = source.replace(field, referenceTo(field.key, scalar.value, field));
    return {
      span: edit.span,
      message: `Go cannot read ${field.key} after a dot. Write index . "${field.key}".`,
      fixes: [editFix('Use index', document, [edit], keys.includes(field.key))],
    };
  }
  if (!unknownFunction) return undefined;
  const meant = keys.includes(unknownFunction)
    ? `.${unknownFunction}`
    : nearMiss(unknownFunction, [...controllerDialect(version).functions]);
  const why = HELM_ONLY.includes(unknownFunction)
    ? ' Only Helm has it.'
    : controllerDialect().functions.has(unknownFunction)
      ? ` Controllers newer than ${version} have it.`
      : meant && ` Did you mean ${meant}?`;
  return {
    span: source.toFile(span),
    message: `The controller has no function ${unknownFunction}.${why ?? ''}`,
    fixes: meant ? [editFix(`Change it to ${meant}`, document, [source.replace(span, meant)])] : [],
  };
}
