import { type Document, entryOf, leavesOf, lineEnd, type Node, textAt } from '../../document';
import { type SecretEntry, secretEntriesOf } from '../../kubernetes';
import { evidenceAmongSecrets } from '../../schemes/credentials';
import { misreadingOf } from '../../schemes/misread';
import { holdsPrivateKey, secretText } from '../../schemes/secret-content';
import { blockOf, isPending, mentionsSops } from '../../schemes/sops';
import { claimOn } from '../leaks/claims';
import { CHANGE_IT, severityOf, weighed } from '../leaks/judgement';
import type { NotChecked, Report, Rule, RuleContext } from '../rule';
import { leafOf, secretsAndTemplatesIn } from '../shared/secrets';
import { withSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'secret-plaintext',
  severity: 'warning',
  mayLeak: ({ text }) => /kind["']?\s*:\s*["']?(Sops)?Secret\b/.test(text),
  only: withSecret,
  summary: 'A Secret or a SopsSecret holds a literal value that is not encrypted.',
  doc: `Anyone who can read the repository can read it. It is an error when the value looks like a real credential, when the file is meant to be encrypted (by its name, by \`.sops.yaml\` or as in git's \`HEAD\`), and under \`check --staged\`. A Secret counts under any file name, since kustomize builds it under any.

Harmless values stay quiet: empty ones, references such as \`\${DB_PASSWORD}\`, examples such as \`changeme\`, certificates and public keys, and settings such as \`host\`, \`port\` or \`TENANT_ID\`. For another, put \`# keyloupe-ignore secret-plaintext\` on the line before.`,
  *check(context) {
    const { document } = context;
    for (const { value: body, root } of secretsAndTemplatesIn(document)) {
      // With a sops block, its selector decides.
      if (blockOf(document, root)) continue;
      const entries = secretEntriesOf(body);
      // What kustomize generates from an encrypted env file, when nothing decrypted that first.
      const isEncryptedEnv = entries.some(({ key }) => key.value === 'sops_mac');
      if (!isEncryptedEnv) yield* entries.flatMap((entry) => judge(context, body, entry) ?? []);
    }
    yield* misread(context);
  },
};

function judge(
  context: RuleContext,
  secret: Node,
  { field, key, span, scalar }: SecretEntry,
): Report | NotChecked | undefined {
  const leaf = scalar && leafOf(context.document, scalar);
  if (!scalar || (leaf && isPending(leaf)) || key.value.startsWith('$')) return undefined;
  // The cluster fills such a Secret in, so only a token that was exported from it counts.
  const isAccount = textAt(secret, 'type') === 'kubernetes.io/service-account-token' && !entryOf(secret, 'stringData');
  if (isAccount && key.value !== 'token') return undefined;
  const text = secretText(field, scalar.value);
  const evidence = holdsPrivateKey(text) ? undefined : weighed(context, evidenceAmongSecrets(key.value, text));
  if (!evidence && field === 'data' && mentionsSops(text))
    return { notChecked: `The SOPS file in data.${key.value} was not opened. A preview of the Secret opens it.` };
  if (!evidence) return undefined;
  const note = field === 'data' ? ' (base64 is not encryption)' : '';
  return {
    span,
    severity: severityOf(context, claimOn(context)?.isFirm ? 'sure' : evidence),
    message: `${field}.${key.value} is not encrypted${note}. Encrypt it before you commit, ${CHANGE_IT}.`,
    fixes: [{ title: 'Encrypt this Secret', action: 'encryptSelection' }],
  };
}

/** A password that starts with `!`, `&` or `#` is no value to YAML, so no tool encrypts it. */
function* misread(context: RuleContext): Iterable<Report> {
  const { document } = context;
  for (const leaf of emptyLeavesOfSecrets(document)) {
    const misreading = misreadingOf(document, leaf);
    const start = (leaf.key ?? leaf.scalar).span.start;
    if (!misreading) continue;
    yield {
      span: { start, end: lineEnd(document.text, start) },
      severity: 'error',
      message: `${misreading.message} ${misreading.hint} Then encrypt it, ${CHANGE_IT}.`,
    };
  }
}

function emptyLeavesOfSecrets(document: Document): ReturnType<typeof leavesOf> {
  const roots = new Set(secretsAndTemplatesIn(document).map(({ root }) => root));
  if (roots.size === 0) return [];
  return leavesOf(document, ({ value }) => value === '').filter(
    ({ root, path, alias }) =>
      roots.has(root) && !alias && path.slice(-3, -1).some((step) => step === 'data' || step === 'stringData'),
  );
}
