import { itemsOf, nodeAt, scalarAt, type Span } from '../../document';
import { basename, dirname, resolve } from '../../paths';
import { PROJECT_CONFIG_NAME } from '../../repository';
import { certificateIn } from '../../analysis/sealed-secrets';
import { isSecretKind, objectsIn, SECRET_FIELDS } from '../../kubernetes';
import { describeExpiry, expiresSoon, firstCertificate } from '../../schemes/sealed';
import { secretText } from '../../schemes/secret-content';
import { UserError } from '../../user-error';
import type { NotChecked, Report, Rule, RuleContext } from '../rule';

const TLS_KEY = 'tls.crt';

export const rule: Rule = {
  id: 'certificate-expiry',
  severity: 'warning',
  summary: "A sealing certificate, or a TLS Secret's certificate, has expired or will within 30 days.",
  doc: `Nothing can be sealed with an expired certificate, although the values already sealed still open. It is reported where \`.keyloupe.yaml\` names it. Run Keyloupe: Fetch Certificate for the current one.

A Secret's \`tls.crt\` is checked too; when it is encrypted, that takes a private key.`,
  *check(context) {
    if (basename(context.document.path) === PROJECT_CONFIG_NAME) yield* sealingCertificates(context);
    for (const { span, text } of tlsCertificates(context)) {
      const validTo = firstCertificate(text)?.validTo;
      if (validTo && expiresSoon(new Date(validTo), context.now))
        yield { span, message: `This certificate ${describeExpiry(new Date(validTo), context.now)}. Renew it.` };
    }
  },
};

function* sealingCertificates({ document, repository, now }: RuleContext): Iterable<Report | NotChecked> {
  for (const entry of itemsOf(nodeAt(document.roots[0], 'sealedSecrets'))) {
    const named = scalarAt(entry, 'certificate');
    if (!named) continue;
    try {
      const { source, expires } = certificateIn(repository, resolve(dirname(document.path), named.value));
      if (!expiresSoon(expires, now)) continue;
      yield {
        span: named.span,
        message: `${source} ${describeExpiry(expires, now)}. Fetch the controller's current certificate.`,
        fixes: [{ title: 'Fetch Certificate', action: 'fetchCertificate', argument: source }],
      };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      yield { notChecked: error.message, avoidable: true };
    }
  }
}

function* tlsCertificates({ document, revealed }: RuleContext): Iterable<{ span: Span; text: string }> {
  for (const [{ path, span }, { plaintext }] of revealed) {
    if (plaintext && path.at(-1) === TLS_KEY) yield { span, text: secretText(path[0], plaintext.text() ?? '') };
  }
  for (const { value } of objectsIn(document).filter(isSecretKind)) {
    for (const field of SECRET_FIELDS) {
      const scalar = scalarAt(value, field, TLS_KEY);
      if (scalar) yield { span: scalar.span, text: secretText(field, scalar.value) };
    }
  }
}
