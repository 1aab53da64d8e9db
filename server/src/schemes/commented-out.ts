// Credentials in entries that were commented out, which no scheme encrypts unless a SOPS selector covers them.
import { decodeBase64, decodeUtf8 } from '../bytes';
import { type Comment, type Document, positionsIn, rootAt } from '../document';
import { UserError } from '../user-error';
import { credentialIn, credentialsInText, type Evidence } from './credentials';

export interface Commented {
  readonly comment: Comment;
  readonly name: string;
  readonly evidence: Evidence;
}

const LONGEST = 1000;
const ENTRY = /^[\s#;-]*(?:export )?["']?([\w.-]+)["']?\s*[:=]\s*["']?([^\s"']+)["']?\s*(?:#.*)?$/;

export function commentedCredentials({ comments }: Document): Commented[] {
  return comments.flatMap((comment): Commented | [] => {
    if (comment.text.length > LONGEST || !/[:=]/.test(comment.text) || comment.text.includes('ENC[')) return [];
    const [, name = '', value = ''] = ENTRY.exec(comment.text) ?? [];
    const bytes = decodeBase64(value);
    const decoded = bytes && decodeUtf8(bytes)?.trim();
    const evidence = credentialIn(name, decoded && /^[ -~]+$/.test(decoded) ? decoded : value);
    if (evidence) return { comment, name: value.includes('://') ? "a URL's password" : name, evidence };
    // In a sentence, only an unmistakable one counts.
    const sure = name === '' ? credentialsInText(comment.text).find((one) => one.evidence === 'sure') : undefined;
    return sure ? { comment, name: sure.name, evidence: 'sure' } : [];
  });
}

/** For a scheme that keeps comments as they are. */
export function refuseCommentedCredentials(document: Document, root: number): void {
  const found = commentedCredentials(document).find(({ comment }) => rootAt(document, comment.span.start) === root);
  if (!found) return;
  const line = positionsIn(document.text)(found.comment.span.start).line + 1;
  const message = `The comment on line ${line} holds ${found.name}, and would stay readable.`;
  throw new UserError('exposure', message, 'Delete the comment first.');
}
