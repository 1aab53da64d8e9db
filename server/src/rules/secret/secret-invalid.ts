import { decodeBase64 } from '../../bytes';
import { type Document, entryOf, type Node, nodeAt, scalarAt, startsWithPath, textAt, typeOf } from '../../document';
import { isSecretKey, secretEntriesOf, type SecretEntry, type WrittenObject } from '../../kubernetes';
import { isSubstituted } from '../../schemes/secret-content';
import { looksEncrypted, mentionsSops, parseCiphertext } from '../../schemes/sops';
import type { Report, Rule, RuleContext } from '../rule';
import { graphFor, merged } from '../shared/flux';
import { mayBeOverwritten, overlaid } from '../shared/overlays';
import { refusalsOf, REQUIRED_KEYS } from '../shared/secret-refusals';
import { secretsAndTemplatesIn, textOf } from '../shared/secrets';
import { withSecret } from '../shared/subjects';

const MAX_SECRET_BYTES = 1024 * 1024;
const DIRECTIVE = /^\$(patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
// Longer base64 may be wrapped over lines, which hides its length.
const SHORTEST_LINE = 60;

export const rule: Rule = {
  id: 'secret-invalid',
  severity: 'error',
  only: withSecret,
  summary: 'The API server will refuse this Secret.',
  doc: `It checks what the API server does: the name, namespace and labels, key names, the keys that the Secret's \`type\` requires, base64 under \`data\`, JSON in a registry login, and the limit of 1 MiB. The content of an encrypted value is checked when a key opens it; without one, only a length that base64 cannot have shows. A patch needs no required key, and neither does a base to which every overlay adds it.

Text belongs under \`stringData\`. Under \`data\`, Set Value and \`keyloupe set\` apply base64 for you.`,
  *check(context) {
    for (const secret of secretsAndTemplatesIn(context.document)) {
      const entries = secretEntriesOf(secret.value).filter(({ key }) => !DIRECTIVE.test(key.value));
      const type = textAt(secret.value, 'type') ?? '';
      // stringData comes last, and replaces data of the same name.
      const final = new Set(new Map(entries.map((entry) => [entry.key.value, entry])).values());
      // secret-maker-invalid has the keys and the type of a template.
      const isTemplate = secret.kind !== 'Secret';
      const faults = entries
        .flatMap((entry) => [
          isTemplate ? undefined : keyFault(entry),
          shapeFault(entry) ?? contentFault(context, entry, final.has(entry) ? type : ''),
        ])
        .filter((fault) => fault !== undefined);
      if (faults.length > 0 && !overlaid(context, secret).isTemplate) yield* faults;
      if (!isTemplate) yield* checkWhole(context, secret);
      yield* checkSize(context.document, secret.value, [...final]);
    }
  },
};

function keyFault({ key }: SecretEntry): Report | undefined {
  if (isSecretKey(key.value) || (isSubstituted(key.value) && !/^\$\w+$/.test(key.value))) return undefined;
  return { span: key.span, message: 'A key in a Secret may hold only letters, digits, "-", "_" and ".". Rename it.' };
}

function shapeFault({ field, key, value }: SecretEntry): Report | undefined {
  if (value.kind === 'scalar') return undefined;
  // The API server takes a list of numbers for bytes.
  if (value.kind === 'list' && field === 'data' && value.items.every(mayBeByte)) return undefined;
  const advice =
    field === 'data' ? 'Write it in base64, or as text under stringData.' : 'Put | after the key to keep it as text.';
  return { span: key.span, message: `${field}.${key.value} must be text, not a ${value.kind}. ${advice}` };
}

function mayBeByte(item: Node): boolean {
  const scalar = scalarAt(item);
  if (!scalar) return false;
  const encrypted = parseCiphertext(scalar.value)?.type;
  if (encrypted) return encrypted === 'int' || encrypted === 'float' || encrypted === 'comment';
  const typed = typeOf(scalar);
  if (typed.type === 'int' || typed.type === 'float') return /^\d+$/.test(String(typed.value)) && typed.value <= 255;
  return typed.type === 'null' || isSubstituted(scalar.value);
}

function contentFault(context: RuleContext, entry: SecretEntry, type: string): Report | undefined {
  const { field, key, span, scalar } = entry;
  const isLogin = type.startsWith('kubernetes.io/docker') && REQUIRED_KEYS[type]?.[0]?.[0] === key.value;
  const text = field === 'data' || isLogin ? textOf(context, entry) : undefined;
  if (text === undefined) return field === 'data' ? lengthFault(context, entry) : undefined;
  if (isSubstituted(text)) return undefined;
  const name = `${field}.${key.value}`;
  const content = field === 'data' ? decodeBase64(text)?.toString() : text;
  if (content === undefined) {
    const fixes = looksEncrypted(scalar?.value ?? '') ? [{ title: 'Set the value again', action: 'setValue' }] : [];
    return { span, message: `${name} is not valid base64. Encode it, or move it under stringData.`, fixes };
  }
  if (!isLogin || isJsonObject(content) || isSubstituted(content) || mentionsSops(content)) return undefined;
  return { span, message: `${name} must be a JSON object, such as {"auths": {}}.` };
}

/** A ciphertext is as long as its value. Base64 comes in fours, perhaps with one line break after it. */
function lengthFault(context: RuleContext, { key, span, scalar }: SecretEntry): Report | undefined {
  const ciphertext = context.opened.length === 0 && scalar ? parseCiphertext(scalar.value) : undefined;
  const length = ciphertext?.type === 'str' ? ciphertext.data.length : 0;
  if (length % 4 < 2 || length > SHORTEST_LINE) return undefined;
  // It may be a variable, and two characters more may be a Windows line break.
  const appliers = graphFor(context)?.appliersUsing(context.document.path) ?? [];
  const isCertain = length % 4 === 3 && !appliers.some(({ kind, variables }) => variables ?? kind === 'argo');
  return {
    span,
    severity: isCertain ? 'error' : 'warning',
    message: `data.${key.value} has a length that base64 cannot have. Encode it, or move it under stringData.`,
  };
}

function isJsonObject(text: string): boolean {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === 'object' && !Array.isArray(parsed);
  } catch {
    return false;
  }
}

/** A patch needs no keys and no real name, and a base needs only what its overlays do not give it. */
function checkWhole(context: RuleContext, secret: WrittenObject): Report[] {
  const own = refusalsOf(secret.value);
  if (own.length === 0) return [];
  const { isFragment, isTemplate, builds } = overlaid(context, secret);
  if (isFragment || isTemplate) return [];
  const built = builds.flatMap(({ object }) =>
    refusalsOf(object.value).filter(
      ({ path, reads = [] }) => ![path, ...reads].some((one) => mayBeOverwritten(object, one)),
    ),
  );
  const refusals =
    builds.length === 0 ? own : built.filter(({ path }) => own.some((one) => startsWithPath(one.path, path)));
  return merged(
    refusals.map(({ path, message }) => ({ span: (nodeAt(secret.value, ...path) ?? secret.value).span, message })),
  );
}

function* checkSize(document: Document, secret: Node, entries: readonly SecretEntry[]): Generator<Report> {
  if (document.text.length < MAX_SECRET_BYTES / 4) return;
  const total = entries.reduce((sum, entry) => sum + leastSize(entry), 0);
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
