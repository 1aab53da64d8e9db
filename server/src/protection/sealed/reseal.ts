// Sealing values again: for a new certificate, or after a change of name or scope.
import { ciphertextsPatchedInto } from '../../analysis/patched-ciphertexts';
import { type Document, rootAt, setValue, type TextEdit } from '../../document';
import { type Keys, Plaintext } from '../../keys';
import { basename, relative } from '../../paths';
import { editFile, type FileChange } from '../../repository';
import { refuseListed } from '../../repository/listed';
import {
  type Certificate,
  conflictBetween,
  isSealedSecret,
  judgeUnsealed,
  labelOf,
  refuseLegacyData,
  requireUnexpired,
  SCOPES,
  seal,
  type SealedEnvelope,
  withNotedBinding,
  withScope,
} from '../../schemes/sealed';
import { UserError } from '../../user-error';
import { askNewValue, choose, listOf, type Outcome, type Target } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import type { SealOptions } from './options';
import { loadCertificate } from './certificates';
import { Draft } from './draft';
import { sealedEnvelopes } from './surroundings';

export interface Resealing {
  /** Empty when nothing was resealed. */
  readonly changes: readonly FileChange[];
  /** Left as they were. */
  readonly unopened: readonly { readonly key: string }[];
}

/** Seals each value that `keys` open for `certificate`, under the binding that it has. It never asks. */
export async function resealDocument(
  workspace: Workspace,
  document: Document,
  certificate: Certificate,
  keys: Keys,
): Promise<Resealing> {
  const { publicKey, fingerprint } = requireUnexpired(certificate, workspace.host.now());
  const edits: TextEdit[] = [];
  const unopened: { key: string }[] = [];
  refuseListed(document, isSealedSecret);
  for (const envelope of sealedEnvelopes(workspace, document)) {
    refuseLegacyData(envelope);
    const { values } = await envelope.reveal(envelope.values, keys);
    for (const [index, { root, path, key }] of envelope.values.entries()) {
      const { failure, opening } = values[index] ?? {};
      const label = opening && labelOf(opening.binding);
      if (failure || !opening || label === undefined) unopened.push({ key });
      else if (opening.keyId !== fingerprint)
        edits.push(...setValue(document, { root, path }, seal(opening.plaintext, publicKey, label)));
    }
  }
  return { changes: edits.length > 0 ? [editFile(document, edits)] : [], unopened };
}

/** Seals every value for the final name and the scope. It asks for those that no key opens. */
export async function reseal(
  workspace: Workspace,
  path: string,
  options: SealOptions,
  isWanted: (envelope: SealedEnvelope) => boolean = () => true,
): Promise<Outcome> {
  const document = workspace.document(path);
  const envelopes = sealedEnvelopes(workspace, document).filter(isWanted);
  if (envelopes.length === 0) refuseListed(document, isSealedSecret);
  if (envelopes.length === 0)
    throw new UserError('not-sealed', `There is no such SealedSecret in ${basename(path)}.`, {
      cli: 'To seal a Secret, use `keyloupe encrypt --cert`. For SOPS, use `keyloupe rekey`.',
      editor: 'To seal a Secret, use Encrypt File. For SOPS, use Rekey.',
    });
  const draft = new Draft(workspace, document, options);
  for (const envelope of envelopes) {
    const { root } = envelope;
    const binding = await draft.bind(root, options.scope);
    const sealed = envelope.values.filter(
      ({ encrypted, text = '' }) => encrypted || /^(damaged|doubtful)$/.test(judgeUnsealed(text)),
    );
    const { values: unsealed } = await envelope.reveal(sealed, workspace.keyring.interactive);
    const values = new Map<string, Plaintext>();
    for (const [index, { key }] of sealed.entries()) {
      const opening = unsealed[index]?.opening;
      const fits = opening && !conflictBetween(opening.binding, binding);
      if (fits && options.cert && loadCertificate(workspace, options.cert).fingerprint !== opening.keyId) {
        const message = `${key} is sealed for another certificate than --cert names, and needs no resealing for its name.`;
        throw new UserError('usage', message, 'For a new certificate, use `keyloupe rekey --cert` first.');
      }
      if (fits) continue;
      values.set(key, opening?.plaintext ?? (await askAgain(workspace, draft, key)));
    }
    if (options.scope && options.scope !== envelope.binding.scope) {
      draft.document = withScope(draft.document, root, options.scope);
      draft.notes.push(...noteOnPatches(workspace, path, root));
    }
    if (values.size === 0) continue;
    await draft.seal(root, binding, values);
    draft.document = withNotedBinding(draft.document, root, binding);
  }
  const outcome = draft.outcome();
  return outcome.changes.length > 0
    ? outcome
    : {
        changes: [],
        notes: [
          {
            text: 'Every sealed value is already for this name.',
            cli: 'For a new certificate, use `keyloupe rekey --cert`.',
            editor: 'For a new certificate, use Rekey for a New Certificate or Public Key.',
          },
        ],
      };
}

/** A patch can be resealed only once the object has its new scope. */
function noteOnPatches(workspace: Workspace, path: string, root: number): string[] {
  const repository = workspace.repositoryOf(path);
  const files = new Set(
    ciphertextsPatchedInto(repository, path, root).map(({ file }) => relative(repository.root, file)),
  );
  return files.size > 0 ? [`Warning: reseal ${listOf([...files])} too, whose values are for the old scope.`] : [];
}

async function askAgain(workspace: Workspace, draft: Draft, key: string): Promise<Plaintext> {
  const typed = await askNewValue(workspace, key, {
    message: `None of your keys opens ${key}. Give its value again`,
    unattended: "Pass the controller's key with --key, or set each value with `keyloupe set`.",
  });
  const confirmed = await draft.confirmEndings(new Map([[key, new Plaintext(typed)]]));
  return confirmed.get(key) as Plaintext;
}

/** For the SealedSecret under the cursor, or with no cursor all of them. */
export function resealAt(
  workspace: Workspace,
  { path, spans: [span] }: Target,
  options: SealOptions = {},
): Promise<Outcome> {
  const document = workspace.document(path);
  return reseal(workspace, path, options, ({ root }) => !span || root === rootAt(document, span.start));
}

export async function changeScope(workspace: Workspace, target: Target): Promise<Outcome> {
  const question = {
    message:
      'Which scope?\nstrict binds the values to one name and namespace, namespace-wide to the namespace, and cluster-wide to nothing: whoever can create a SealedSecret anywhere can read them.',
    unattended: 'Use `keyloupe reseal --scope`.',
  };
  return resealAt(workspace, target, { scope: await choose(workspace, question, SCOPES) });
}
