// What keeps sops from encrypting under a rule of `.sops.yaml`.
import {
  entryOf,
  formatPath,
  isNull,
  itemsOf,
  type Node,
  nodeAt,
  type Path,
  resolveAlias,
  type Span,
  typeOf,
} from '../../document';
import { ageRecipientProblem, type Recipient } from '../../keys';
import { compileGoRegexp } from '../../go-regexp';
import { mismatches } from '../shape';
import { type CreationRule, RULE_KEY_FIELDS, type SopsConfig } from './config';
import { SOPS_CONFIG_SHAPE } from './config-shape';
import { isValidSelector } from './selector';

export interface ConfigProblem {
  readonly span: Span;
  /** It quotes no value: a private key may stand where a public one belongs. */
  readonly message: string;
}

const GO_SYNTAX = 'Go has no look-ahead, look-behind or back-references, and a pattern is not a glob.';

/** Fields of the wrong form. With `used`, only those that stop sops when it encrypts under that rule. */
export function formProblems({ document, rules }: SopsConfig, used?: CreationRule): ConfigProblem[] {
  const isUnread = ([section, index, field]: Path): boolean =>
    used !== undefined &&
    section === 'creation_rules' &&
    index !== rules.indexOf(used) &&
    Object.hasOwn(RULE_KEY_FIELDS, String(field));
  return document.roots.slice(0, 1).flatMap((root) =>
    [...mismatches(root, SOPS_CONFIG_SHAPE)].flatMap((mismatch) => {
      if (mismatch.kind !== 'type' || isUnread(mismatch.path)) return [];
      const field = formatPath(mismatch.path) || 'it';
      return {
        span: mismatch.span,
        message: `sops cannot read its configuration: ${field} must be ${mismatch.expected}.`,
      };
    }),
  );
}

/** A rule's first key, for findings about the whole rule. */
export function ruleHeading({ node }: CreationRule): Span {
  return (
    entryOf(node, 'path_regex')?.key.span ?? (node.kind === 'map' ? node.entries[0]?.key.span : undefined) ?? node.span
  );
}

export function* ruleProblems(rule: CreationRule): Generator<ConfigProblem> {
  const { node, pathRegex, selectors, groups, threshold } = rule;
  const at = (field: string): Span => nodeAt(node, field)?.span ?? ruleHeading(rule);
  if (pathRegex && !compileGoRegexp(pathRegex)) {
    yield { span: at('path_regex'), message: `sops stops at this pattern, which Go rejects. ${GO_SYNTAX}` };
  }
  for (const { field } of selectors.filter((selector) => !isValidSelector(selector))) {
    const message = `Go rejects this pattern, and sops silently treats it as matching nothing. ${GO_SYNTAX}`;
    yield { span: at(field), message };
  }
  const [first, second] = selectors;
  if (first && second) {
    yield {
      span: at(second.field),
      message: `A rule may have one selector. Remove ${second.field} or ${first.field}.`,
    };
  }
  if (groups.length > 1 && (threshold < 2 || threshold > groups.length)) {
    const message = `With ${groups.length} key groups, set this between 2 and ${groups.length}.`;
    yield { span: at('shamir_threshold'), message };
  }
  const listed = itemsOf(nodeAt(node, 'key_groups'));
  for (const [index, group] of listed.entries()) {
    if (groups[index]?.length === 0)
      yield { span: group.span, message: 'This key group has no key. Give it one, or remove it.' };
    yield* groupListProblems(group);
  }
  if (listed.length === 0) yield* ruleListProblems(node);
  for (const recipient of groups.flat()) {
    const message = recipientProblem(recipient);
    if (message) yield { span: recipient.span, message };
  }
}

function* ruleListProblems(rule: Node): Generator<ConfigProblem> {
  for (const [field, type] of Object.entries(RULE_KEY_FIELDS)) {
    const value = nodeAt(rule, field);
    if (!value || isNull(value)) continue;
    const items = itemsOf(value);
    for (const item of (resolveAlias(value).kind === 'list' ? items : [value]).map(resolveAlias)) {
      if (item.kind !== 'scalar') continue;
      const isAlone = items.length === 0 || (items.length === 1 && item.value === '');
      if (isNull(item)) yield { span: item.span, message: `sops stops at this empty item of ${field}. Remove it.` };
      else if (typeOf(item).type !== 'str')
        yield { span: item.span, message: 'YAML does not read this key as text, so sops stops. Put it in quotes.' };
      else if (!isAlone && type !== 'hc_vault' && hasEmptyPart(item.value)) yield strayComma(item);
    }
  }
}

function* groupListProblems(group: Node): Generator<ConfigProblem> {
  for (const merged of itemsOf(nodeAt(group, 'merge'))) yield* groupListProblems(merged);
  for (const field of ['age', 'pgp', 'hc_vault']) {
    for (const item of itemsOf(nodeAt(group, field)).map(resolveAlias)) {
      if (item.kind !== 'scalar' || !item.value.includes(',')) continue;
      if (hasEmptyPart(item.value)) yield strayComma(item);
      else if (field !== 'age')
        yield { span: item.span, message: 'In a key group, sops takes this for one key. Give each its own item.' };
    }
  }
}

function hasEmptyPart(list: string): boolean {
  return list.split(',').some((part) => part.trim() === '');
}

function strayComma({ span }: Node): ConfigProblem {
  return {
    span,
    message: 'In a list, sops takes a stray comma or empty text for a key of its own, and stops. Remove it.',
  };
}

export function recipientProblem({ type, id, fields }: Recipient): string | undefined {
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
