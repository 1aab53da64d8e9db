import { decodeBase64, decodeUtf8 } from '../../bytes';
import { literalTemplate, TEMPLATE_DATA, withValue } from '../../schemes/sealed';
import type { Rule } from '../rule';
import { rewriteFix, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'sealed-template-base64',
  severity: 'warning',
  only: withSealedSecret,
  summary: 'A template.data value looks like base64, but is used as it stands.',
  doc: `Unlike a Secret's \`data\`, \`template.data\` holds plain text. The application gets \`Y2F0Cg==\`, not \`cat\`.

The quick fix decodes the value. If the application does expect base64, put \`# keyloupe-ignore sealed-template-base64\` on the line before.`,
  *check(context) {
    const { document } = context;
    for (const { root, templates } of sealedSecretsOf(context)) {
      for (const { key, span, text = '' } of templates) {
        const decoded = decodedText(text);
        if (decoded === undefined) continue;
        const decode = () => withValue(document, { root, path: [...TEMPLATE_DATA, key] }, literalTemplate(decoded));
        yield {
          span,
          message: `${key} looks like base64, but template.data is plain text: the Secret gets it undecoded.`,
          fixes: rewriteFix('Decode it', document, decode),
        };
      }
    }
  },
};

/** Many short words are valid base64, so without padding it takes more to be believed. */
function decodedText(text: string): string | undefined {
  const compact = text.replace(/[\r\n]/g, '');
  const bytes = decodeBase64(compact);
  const decoded = bytes?.toString('base64') === compact ? decodeUtf8(bytes) : undefined;
  if (!decoded || /(?![\t\r\n])\p{C}/u.test(decoded)) return undefined;
  if (compact.endsWith('=')) return decoded;
  if (compact.length >= 16) return /^[ -~\s]+$/.test(decoded) || compact.length >= 32 ? decoded : undefined;
  const isWord = compact.length >= 8 ? /^[\w .@:/-]+\n?$/ : /^([a-z]+|\d+)$/;
  return isWord.test(decoded) ? decoded : undefined;
}
