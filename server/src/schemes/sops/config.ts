// `.sops.yaml`: which keys and selector a new file gets. An encrypted file is governed by its own metadata instead.
import { remember } from '../../collections';
import {
  ByDocument,
  type Document,
  itemsOf,
  mergedEntriesOf,
  type Node,
  nodeAt,
  resolveAlias,
  type Span,
  textAt,
} from '../../document';
import type { Fields, Recipient, RecipientType } from '../../keys';
import { dirname, isInside, relative } from '../../paths';
import { compileGoRegexp } from '../../go-regexp';
import { fieldsOf, selectorsIn } from './metadata';
import { recipientsIn } from './recipient-text';
import { type KeyGroups, recipientOf, sameRecipient } from './recipients';
import type { Selector } from './selector';

export const SOPS_CONFIG_NAME = '.sops.yaml';

export interface ConfiguredRecipient extends Recipient {
  /** The scalar or entry that lists it. */
  readonly span: Span;
}

export interface CreationRule extends KeyGroups<ConfiguredRecipient> {
  /** The rule's map, with `<<` merged in. */
  readonly node: Node;
  readonly pathRegex: string | undefined;
  /** sops refuses a rule with more than one. */
  readonly selectors: readonly Selector[];
  readonly macOnlyEncrypted: boolean;
}

export interface SopsConfig {
  readonly document: Document;
  readonly rules: readonly CreationRule[];
}

/** A rule's key fields, and a key group's. */
export const RULE_KEY_FIELDS = {
  age: 'age',
  pgp: 'pgp',
  kms: 'kms',
  gcp_kms: 'gcp_kms',
  azure_keyvault: 'azure_kv',
  hc_vault_transit_uri: 'hc_vault',
  hckms: 'hckms',
} as const;
const GROUP_KEY_FIELDS = {
  age: 'age',
  pgp: 'pgp',
  kms: 'kms',
  gcp_kms: 'gcp_kms',
  azure_keyvault: 'azure_kv',
  hc_vault: 'hc_vault',
  hckms: 'hckms',
} as const;

const configs = new ByDocument<SopsConfig>();

export function readSopsConfig(document: Document): SopsConfig {
  return remember(configs, document, () => ({
    document,
    rules: itemsOf(nodeAt(document.roots[0], 'creation_rules')).map(readRule),
  }));
}

/**
 * The first rule that matches, or one with a pattern that Go rejects, where sops stops. We match with `/` on every
 * system; `separator` shows what sops would pick on Windows.
 */
export function ruleFor({ document, rules }: SopsConfig, path: string, separator = '/'): CreationRule | undefined {
  const folder = dirname(document.path);
  const name = (isInside(folder, path) ? relative(folder, path) : path).replaceAll('/', separator);
  return rules.find(({ pathRegex }) => !pathRegex || (compileGoRegexp(pathRegex)?.(name) ?? true));
}

function merged(node: Node): Node {
  return { kind: 'map', span: node.span, flow: false, entries: mergedEntriesOf(node) };
}

function readRule(source: Node): CreationRule {
  const node = merged(source);
  const profile = textAt(node, 'aws_profile');
  const listed = itemsOf(nodeAt(node, 'key_groups')).map(readGroup);
  const groups = listed.length > 0 ? listed : [readKeys(node, RULE_KEY_FIELDS, profile)];
  return {
    node,
    pathRegex: textAt(node, 'path_regex'),
    groups,
    threshold: groups.length > 1 ? Number(textAt(node, 'shamir_threshold')) || groups.length : 1,
    selectors: selectorsIn(node),
    macOnlyEncrypted: /^(true|yes|on)$/i.test(textAt(node, 'mac_only_encrypted') ?? ''),
  };
}

function readGroup(source: Node): ConfiguredRecipient[] {
  const node = merged(source);
  const all = [...itemsOf(nodeAt(node, 'merge')).flatMap(readGroup), ...readKeys(node, GROUP_KEY_FIELDS, undefined)];
  return all.filter((one, index) => all.findIndex((other) => sameRecipient(one, other)) === index);
}

function readKeys(
  node: Node,
  fields: Record<string, RecipientType>,
  profile: string | undefined,
): ConfiguredRecipient[] {
  return Object.entries(fields).flatMap(([field, type]) => {
    const value = nodeAt(node, field);
    if (!value) return [];
    return (resolveAlias(value).kind === 'list' ? itemsOf(value) : [value]).flatMap((item) => {
      const target = resolveAlias(item);
      const recipients =
        target.kind === 'map'
          ? [fromObject(type, fieldsOf(merged(target)))]
          : recipientsIn(type, textAt(target) ?? '', profile);
      return recipients.map((recipient) => ({ ...recipient, span: target.span }));
    });
  });
}

function fromObject(type: RecipientType, fields: Fields): Recipient {
  const names: Record<string, string> = type === 'azure_kv' ? { vaultUrl: 'vault_url', key: 'name' } : {};
  // Only here can a rule state a context, so only here does it ask for none by leaving it out.
  const defaults: Fields = type === 'kms' ? new Map([['context', new Map()]]) : new Map();
  const named = [...defaults, ...fields].map(([name, value]) => [names[name] ?? name, value] as const);
  return recipientOf(type, new Map(named));
}
