import { formatPath, nodeAt, type Span } from '../../document';
import { ageRecipientProblem } from '../../keys';
import { compileGoRegexp } from '../../schemes/go-regexp';
import { mismatches } from '../../schemes/shape';
import { type ConfiguredRecipient, type CreationRule, isValidSelector, SOPS_CONFIG_SHAPE } from '../../schemes/sops';
import type { Report, Rule } from '../rule';
import { asSopsConfig, ruleHeading } from '../shared/sops-config';

const GO_SYNTAX = 'Go has no look-ahead, look-behind or back-references, and a pattern is not a glob.';

export const rule: Rule = {
  id: 'sops-config-invalid',
  severity: 'error',
  summary: '.sops.yaml has a pattern that Go rejects, a bad recipient, two selectors, or a field of the wrong form.',
  doc: `A bad selector is the dangerous one: sops treats \`encrypted_regex: ^(?!kind).*$\` as matching nothing, succeeds, and leaves every value readable. To exclude keys, use \`unencrypted_regex\`.`,
  *check({ document }) {
    const config = asSopsConfig(document);
    const [root] = document.roots;
    if (!config || !root) return;
    for (const mismatch of mismatches(root, SOPS_CONFIG_SHAPE)) {
      if (mismatch.kind !== 'type') continue;
      yield {
        span: mismatch.span,
        message: `sops cannot read its configuration: ${formatPath(mismatch.path) || 'it'} must be ${mismatch.expected}.`,
      };
    }
    // An anchor lets several rules share one recipient, which is then reported once.
    const reports = config.rules.flatMap((one) => [...checkRule(one)]);
    yield* new Map(reports.map((report) => [`${report.span.start} ${report.message}`, report])).values();
  },
};

function* checkRule(rule: CreationRule): Generator<Report> {
  const { node, pathRegex, selectors, groups, threshold } = rule;
  const at = (field: string): Span => nodeAt(node, field)?.span ?? ruleHeading(rule);
  if (pathRegex && !compileGoRegexp(pathRegex)) {
    yield { span: at('path_regex'), message: `sops stops at this pattern, which Go rejects. ${GO_SYNTAX}` };
  }
  for (const { field } of selectors.filter((selector) => !isValidSelector(selector))) {
    yield {
      span: at(field),
      message: `Go rejects this pattern, and sops silently treats it as matching nothing. ${GO_SYNTAX}`,
    };
  }
  const [first, second] = selectors;
  if (first && second) {
    yield {
      span: at(second.field),
      message: `A rule may have one selector. Remove ${second.field} or ${first.field}.`,
    };
  }
  if (groups.length > 1 && (threshold < 2 || threshold > groups.length)) {
    yield {
      span: at('shamir_threshold'),
      message: `With ${groups.length} key groups, set this between 2 and ${groups.length}.`,
    };
  }
  for (const recipient of groups.flat()) {
    const message = recipientProblem(recipient);
    if (message) yield { span: recipient.span, message };
  }
}

function recipientProblem({ type, id, fields }: ConfiguredRecipient): string | undefined {
  // A template, to be filled in before use.
  if (/\$\{|\{\{/.test(id)) return undefined;
  if (type === 'age') return ageRecipientProblem(id);
  if (type === 'kms' && !id.startsWith('arn:'))
    return 'An AWS KMS key is named by its ARN: arn:aws:kms:REGION:ACCOUNT:key/ID.';
  if (type === 'hc_vault' && !fields.has('key_name')) return 'Write a Vault key as https://HOST/v1/ENGINE/keys/NAME.';
  return type === 'azure_kv' && !fields.has('name')
    ? 'Write an Azure key as https://VAULT/keys/NAME/VERSION.'
    : undefined;
}
