import { decodeBase64 } from '../../bytes';
import { type Document, entryOf, type Node, scalarAt, textAt, typeOf } from '../../document';
import { isSubstituted } from '../../schemes/secret-content';
import { looksEncrypted, parseCiphertext } from '../../schemes/sops';
import type { Fix, Report, Rule, RuleContext } from '../rule';
import { secretEntries, type SecretEntry, secretRoots } from '../shared/secret-values';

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
  doc: `It checks what the API server does: key names, the keys that the Secret's \`type\` requires, base64 under \`data\`, JSON in a registry login, and the limit of 1 MiB. The content of an encrypted value is checked only when a key opens it.

Text belongs under \`stringData\`. Under \`data\`, Set Value and \`keyloupe set\` apply base64 for you.`,
  *check(context) {
    const { document } = context;
    const textOf = textReader(context);
    for (const root of secretRoots(document)) {
      const entries = secretEntries(document, root).filter(({ key }) => !key.value.startsWith('$'));
      const type = textAt(document.roots[root], 'type') ?? '';
      for (const entry of entries) yield* checkEntry(entry, textOf(entry), type);
      yield* checkRequired(document.roots[root], entries);
      yield* checkSize(document, root, entries);
    }
  },
};

/** A value's text, where it is known. */
function textReader({ opened, document }: RuleContext): (entry: SecretEntry) => string | undefined {
  const decrypted = new Map(opened.flatMap(({ values }) => [...values].map(([leaf, value]) => [leaf.scalar, value])));
  return ({ scalar }) => {
    if (!scalar) return undefined;
    if (!looksEncrypted(scalar.value)) return typeOf(scalar, document.format).type === 'str' ? scalar.value : undefined;
    const value = decrypted.get(scalar);
    const text = value?.type === 'str' ? value.plaintext.bytes().toString() : undefined;
    return text !== undefined && looksEncrypted(text) ? undefined : text;
  };
}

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
    if (!isSubstituted(content)) yield { span, message: `${name} must be a JSON object, such as {"auths": {}}.` };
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

function* checkRequired(secret: Node | undefined, entries: readonly SecretEntry[]): Generator<Report> {
  const type = scalarAt(secret, 'type');
  if (!type) return;
  const present = new Set(entries.map(({ key }) => key.value));
  const required = Object.hasOwn(REQUIRED_KEYS, type.value) ? (REQUIRED_KEYS[type.value] ?? []) : [];
  const missing = required
    .filter((names) => !names.some((name) => present.has(name)))
    .map((names) => names.join(' or '));
  if (missing.length > 0) {
    yield {
      span: type.span,
      message: `A Secret of this type needs ${missing.join(' and ')}. Add it, or use the type Opaque.`,
    };
  }
  if (
    type.value === 'kubernetes.io/service-account-token' &&
    !textAt(secret, 'metadata', 'annotations', ACCOUNT_ANNOTATION)
  ) {
    yield { span: type.span, message: `A Secret of this type needs the annotation ${ACCOUNT_ANNOTATION}. Add it.` };
  }
}

function* checkSize(document: Document, root: number, entries: readonly SecretEntry[]): Generator<Report> {
  if (document.text.length < MAX_SECRET_BYTES / 4) return;
  // stringData comes last, and replaces data of the same name.
  const sizes = new Map(entries.map((entry) => [entry.key.value, leastSize(entry)]));
  const total = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const span = entryOf(document.roots[root], 'kind')?.value.span;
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
