import { decodeBase64 } from '../../bytes';
import { type Document, entryOf, mergedEntriesOf, type Node, nodeAt, scalarAt, textAt } from '../../document';
import { SECRET_FIELDS } from '../../schemes/manifest';
import { isSubstituted } from '../../schemes/secret-content';
import { looksEncrypted, mentionsSops, parseCiphertext } from '../../schemes/sops';
import type { Fix, Report, Rule, RuleContext } from '../rule';
import { mayBeOverwritten, overlaid } from '../shared/overlays';
import type { SecretEntry } from '../shared/secret-values';
import { secretsIn, textOf, type WrittenSecret } from '../shared/secrets';

const MAX_SECRET_BYTES = 1024 * 1024;
const ACCOUNT_ANNOTATION = 'kubernetes.io/service-account.name';
/** For each type, the sets of keys of which it needs one each. */
const REQUIRED_KEYS: Readonly<Record<string, readonly (readonly string[])[]>> = {
  'kubernetes.io/tls': [['tls.crt'], ['tls.key']],
  'kubernetes.io/basic-auth': [['username', 'password']],
  'kubernetes.io/ssh-auth': [['ssh-privatekey']],
  'kubernetes.io/dockercfg': [['.dockercfg']],
  'kubernetes.io/dockerconfigjson': [['.dockerconfigjson']],
};

export const rule: Rule = {
  id: 'secret-invalid',
  severity: 'error',
  summary: 'The API server will refuse this Secret.',
  doc: `It checks what the API server does: key names, the keys that the Secret's \`type\` requires, base64 under \`data\`, JSON in a registry login, and the limit of 1 MiB. The content of an encrypted value is checked only when a key opens it. A patch needs no required key, and neither does a base to which every overlay adds it.

Text belongs under \`stringData\`. Under \`data\`, Set Value and \`keyloupe set\` apply base64 for you.`,
  *check(context) {
    for (const secret of secretsIn(context.document)) {
      const entries = secret.entries.filter(({ key }) => !key.value.startsWith('$'));
      const type = textAt(secret.node, 'type') ?? '';
      const faults = entries.flatMap((entry) => [...checkEntry(entry, textOf(context, entry), type)]);
      if (faults.length > 0 && !overlaid(context, secret).isTemplate) yield* faults;
      yield* checkRequired(context, secret);
      yield* checkSize(context.document, secret.node, entries);
    }
  },
};

function* checkEntry(
  { field, key, span, value }: SecretEntry,
  text: string | undefined,
  type: string,
): Generator<Report> {
  const name = `${field}.${key.value}`;
  if ((!/^[-._a-zA-Z0-9]{1,253}$/.test(key.value) || /^\.(\.|$)/.test(key.value)) && !isSubstituted(key.value)) {
    yield { span: key.span, message: 'A key in a Secret may hold only letters, digits, "-", "_" and ".". Rename it.' };
  }
  // `{{ x }}` parses as a map, and the API server takes a list of numbers for bytes.
  if (value.kind !== 'scalar' && !(value.kind === 'list' && field === 'data')) {
    yield {
      span: key.span,
      message: `${name} must be text, not a ${value.kind}. Put | after the key to keep it as text.`,
    };
  }
  if (text === undefined || isSubstituted(text)) return;
  const content = field === 'data' ? decodeBase64(text)?.toString() : text;
  if (content === undefined) {
    const fixes: Fix[] = looksEncrypted(value.kind === 'scalar' ? value.value : '')
      ? [{ title: 'Set the value again', action: 'setValue' }]
      : [];
    yield { span, message: `${name} is not valid base64. Encode it, or move it under stringData.`, fixes };
  } else if (
    type.startsWith('kubernetes.io/docker') &&
    REQUIRED_KEYS[type]?.[0]?.[0] === key.value &&
    !isJsonObject(content)
  ) {
    if (!isSubstituted(content) && !mentionsSops(content))
      yield { span, message: `${name} must be a JSON object, such as {"auths": {}}.` };
  }
}

function isJsonObject(text: string): boolean {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === 'object' && !Array.isArray(parsed);
  } catch {
    return false;
  }
}

/** A patch needs no keys, and a base needs only those that its overlays do not add. */
function checkRequired(context: RuleContext, secret: WrittenSecret): Report[] {
  const span = scalarAt(secret.node, 'type')?.span;
  const own = unmetNeeds(secret.node);
  if (!span || own.length === 0) return [];
  const { isFragment, isTemplate, builds } = overlaid(context, secret);
  if (isFragment || isTemplate) return [];
  const certain = builds.filter(
    ({ object }) => ![...SECRET_FIELDS, 'type'].some((field) => mayBeOverwritten(object, [field])),
  );
  const messages = builds.length === 0 ? own : certain.flatMap(({ object }) => unmetNeeds(object.value));
  return [...new Set(messages)].map((message) => ({ span, message }));
}

function unmetNeeds(secret: Node): string[] {
  const type = textAt(secret, 'type') ?? '';
  if (
    type === 'kubernetes.io/service-account-token' &&
    !textAt(secret, 'metadata', 'annotations', ACCOUNT_ANNOTATION)
  ) {
    return [`A Secret of this type needs the annotation ${ACCOUNT_ANNOTATION}. Add it.`];
  }
  const present = SECRET_FIELDS.flatMap((field) => mergedEntriesOf(nodeAt(secret, field)).map(({ key }) => key.value));
  const required = Object.hasOwn(REQUIRED_KEYS, type) ? (REQUIRED_KEYS[type] ?? []) : [];
  const missing = required
    .filter((names) => !names.some((name) => present.includes(name)))
    .map((names) => names.join(' or '));
  if (missing.length === 0 || present.some((name) => name.includes('${'))) return [];
  return [`A Secret of this type needs ${missing.join(' and ')}. Add it, or use the type Opaque.`];
}

function* checkSize(document: Document, secret: Node, entries: readonly SecretEntry[]): Generator<Report> {
  if (document.text.length < MAX_SECRET_BYTES / 4) return;
  // stringData comes last, and replaces data of the same name.
  const sizes = new Map(entries.map((entry) => [entry.key.value, leastSize(entry)]));
  const total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const span = entryOf(secret, 'kind')?.value.span;
  if (span && total > MAX_SECRET_BYTES)
    yield { span, message: 'This Secret holds more than 1 MiB. Split it into several.' };
}

/** Ciphertext is as long as its plaintext, so no key is needed. */
function leastSize({ field, scalar }: SecretEntry): number {
  const text = scalar?.value ?? '';
  const encrypted = parseCiphertext(text)?.data.length;
  if (field === 'stringData') return encrypted ?? Buffer.byteLength(text);
  // Allows for padding, and for a line break every 64 characters.
  return encrypted === undefined ? (decodeBase64(text)?.length ?? 0) : Math.floor((encrypted * 48) / 66) - 2;
}
