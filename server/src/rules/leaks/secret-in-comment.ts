import { lineBefore } from '../../document';
import { objectsIn } from '../../kubernetes';
import { commentedCredentials } from '../../schemes/commented-out';
import { editFix, type Rule } from '../rule';
import { mentionsSops } from '../../schemes/sops';
import { CHANGE_IT } from './judgement';

const HOLDS_SECRETS = /^(Secret|SealedSecret|SopsSecret|Paas|PaasNS)$/;
const COMMENTED_OUT_SECRET = /^[ \t]*#[# \t]*kind: *Secret\s*$/m;
// Talos explains a field with a value that looks real, under "… example (do not use in production!)".
const ANNOUNCES_EXAMPLE = /\bexample \([^()]{0,40}\bproduction\b/;

export const rule: Rule = {
  id: 'secret-in-comment',
  severity: 'error',
  mayLeak: ({ text }) => COMMENTED_OUT_SECRET.test(text),
  summary: 'A commented-out entry holds a credential in clear.',
  doc: `An old password that is kept in a comment stays readable when the Secret around it is sealed, and wherever a SOPS selector does not reach. Delete the comment.

In a Secret, a SealedSecret, a Paas or an encrypted file, any literal under a password's name counts; one that may be an example is a warning. In other manifests, only a value that looks like a real credential does.`,
  *check({ document }) {
    const objects = objectsIn(document);
    const isAmongSecrets = mentionsSops(document.text) || objects.some(({ kind }) => HOLDS_SECRETS.test(kind));
    if (!isAmongSecrets && objects.length === 0 && !COMMENTED_OUT_SECRET.test(document.text)) return;
    for (const { comment, name, evidence } of commentedCredentials(document)) {
      if (evidence !== 'sure' && !isAmongSecrets) continue;
      if (ANNOUNCES_EXAMPLE.test(lineBefore(document.text, comment.span.start))) continue;
      yield {
        span: comment.span,
        severity: evidence === 'sure' ? 'error' : 'warning',
        message: `This comment holds ${name} in clear. Delete it, ${CHANGE_IT}.`,
        fixes: [editFix('Remove the comment', document, [{ span: comment.span, text: '' }])],
      };
    }
  },
};
