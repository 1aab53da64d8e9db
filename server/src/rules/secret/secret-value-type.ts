import { type Document, formatPath, isLegacyBoolean, type ScalarNode, typeOf } from '../../document';
import { isSecretKind, secretEntriesOf } from '../../kubernetes';
import { parseCiphertext, sopsFilesIn } from '../../schemes/sops';
import { editFix, type Fix, type Report, type Rule } from '../rule';
import { merged } from '../shared/flux';
import { leafOf, secretsAndTemplatesIn } from '../shared/secrets';
import { causesOf, type Substituted, substitutedIn } from '../shared/substitution';
import { withSecret } from '../shared/subjects';

const NAMES: Readonly<Record<string, string>> = {
  int: 'a number',
  float: 'a number',
  bool: 'a boolean',
  time: 'a date',
};

export const rule: Rule = {
  id: 'secret-value-type',
  severity: 'error',
  only: withSecret,
  summary: 'A value under data or stringData is a number or a boolean, where Kubernetes wants a string.',
  doc: `The API server rejects the Secret. sops keeps the type through encryption, so this shows without a key, as \`type:int\`. It may also have changed the value on the way in: \`0042\` becomes \`34\`, and \`1.10\` becomes \`1.1\`. Set such a value again.

An encrypted date is a warning: it arrives as text, but as \`2031-04-05T00:00:00Z\`. So is an unquoted \`yes\` or \`on\`, which only some tools read as a boolean.

So is a value that is just \`\${PORT}\`, when Flux will fill in a number: the build drops any quotes around it. Put the quotes in the variable's value.`,
  *check(context) {
    const { document } = context;
    const secrets = secretsAndTemplatesIn(document);
    if (secrets.length > 0) yield* merged(substitutedIn(context).flatMap(retyped));
    for (const { field, key, span, scalar } of secrets.flatMap(({ value }) => secretEntriesOf(value))) {
      if (!scalar || leafOf(document, scalar)?.ciphertext?.type === 'str') continue;
      const name = `${field}.${key.value}`;
      const encrypted = parseCiphertext(scalar.value)?.type;
      const type = encrypted ?? typeOf(scalar, document.format).type;
      if (encrypted && NAMES[type]) {
        const effect = type === 'time' ? 'arrives rewritten in RFC 3339' : 'the API server rejects';
        const fixes = [{ title: 'Set the value again, as text', action: 'setValue' }, relabel(document, scalar, type)];
        const severity = type === 'time' ? 'warning' : undefined;
        yield {
          span,
          severity,
          message: `${name} was encrypted as ${NAMES[type]}, which ${effect}. Set it again as text.`,
          fixes,
        };
      } else if (NAMES[type] && type !== 'time') {
        const message = `${name} is ${NAMES[type]}, which the API server rejects in a Secret. Put it in quotes.`;
        yield { span, message, fixes: quote(document, scalar) };
      } else if (scalar.style === 'plain' && !scalar.tag && isLegacyBoolean(scalar.value)) {
        const message = `kubectl reads ${name} as a boolean, which a Secret cannot hold. Put it in quotes.`;
        yield { span, severity: 'warning', message, fixes: quote(document, scalar) };
      }
    }
  },
};

function retyped(value: Substituted): Report[] {
  const { object, path, span, filled } = value;
  const node = filled.outcome === 'value' && isSecretKind(object) && path[0] === 'stringData' && filled.node;
  if (!node || node.kind !== 'scalar') return [];
  const type = node.style === 'plain' && isLegacyBoolean(node.value) ? 'bool' : typeOf(node).type;
  if (!NAMES[type] || type === 'time') return [];
  const message = `${formatPath(path)} becomes ${NAMES[type]} once Flux fills it in, which the API server rejects. Put quotes in the variable's value.`;
  return [{ span, severity: 'warning', message, related: causesOf(value) }];
}

/** The type is not authenticated, and the MAC covers the same bytes either way, so this needs no key. */
function relabel(document: Document, { span }: ScalarNode, type: string): Fix {
  const start = document.text.lastIndexOf(`type:${type}]`, span.end) + 'type:'.length;
  return editFix('Keep the stored value, and mark it as text', document, [
    { span: { start, end: start + type.length }, text: 'str' },
  ]);
}

function quote(document: Document, scalar: ScalarNode): Fix[] {
  if (scalar.tag) return [];
  // In an encrypted file the MAC may cover the value, and would then need renewing.
  const automatic = sopsFilesIn(document).length === 0;
  return [editFix('Put the value in quotes', document, [{ span: scalar.span, text: `"${scalar.value}"` }], automatic)];
}
