// The part of a check that reaches every text file: what it would give away.
import { knownSecretsOf } from '../analysis/known-secrets';
import { type Document, formatOfName } from '../document';
import type { Keys } from '../keys';
import { isInside, resolve } from '../paths';
import { envelopesIn, mentionsScheme, type Protected } from '../protection/schemes';
import { declaresOurKind, mayHoldSecrets } from '../repository';
import { type RuleContext, RULES, runRules, type Verdict } from '../rules';
import type { ProtectedValue, Revealed } from '../schemes/scheme';
import { UserError } from '../user-error';
import type { Workspace } from '../workspace/workspace';

type Searched = Verdict & { readonly document: Document };

// Under another suffix, such as .example, a manifest is seldom meant to be built.
const MANIFEST_NAME = /\.(ya?ml|json)$|\/[^./]+$/i;

/**
 * For a file that has nothing to do with secrets, unless it gives one away. Undefined when it does not. A Secret that
 * only its name hid, such as `db.YAML`, goes to `checkWhole`.
 */
export async function searchForLeaks(
  workspace: Workspace,
  path: string,
  source: RuleContext['source'],
  checkWhole: (manifest: Document) => Promise<Searched>,
): Promise<Searched | undefined> {
  const { folders, host } = workspace;
  const repository = workspace.repositoryOf(path);
  // A key file that is opened by itself is in nobody's repository.
  const isOurs = folders.some((folder) => isInside(folder, path)) || host.stat(resolve(repository.root, '.git'));
  const content = isOurs ? repository.textToSearch(path) : undefined;
  if (!content) return undefined;
  const wasEncrypted = await repository.head.wasEncrypted(path, content);
  const rules = RULES.filter(({ mayLeak }) => mayLeak?.({ path, text: content.text, repository, wasEncrypted }));
  const mayBeManifest = MANIFEST_NAME.test(path) && declaresOurKind(content.text);
  if (rules.length === 0 && !mayBeManifest) return undefined;
  const document = repository.documentToSearch(path, content);
  if (mayBeManifest && document.roots.length > 0) return withUsableFixes(await checkWhole(document));
  const committed = wasEncrypted ? await repository.head.versionOf(document) : undefined;
  const nothingOpened = { envelopes: [], revealed: new Map(), opened: [], variables: new Map(), schemas: undefined };
  const verdict = runRules({ document, repository, committed, source, now: host.now(), ...nothingOpened }, rules);
  return verdict.findings.length + verdict.notChecked.length > 0
    ? withUsableFixes({ ...verdict, document })
    : undefined;
}

/** A fix would read the file by its name, as sops does, and so perhaps not as the finding did. */
function withUsableFixes(searched: Searched): Searched {
  const { document, findings } = searched;
  if (document.format === formatOfName(document.path)) return searched;
  return { ...searched, findings: findings.map((finding) => ({ ...finding, fixes: [] })) };
}

/**
 * Opens the encrypted files ahead of a check, so that their passwords are found in whatever file comes first. Those
 * outside the check get only the keys that are ready: nobody asked for a prompt or a cloud call for them.
 */
export async function learnSecrets(workspace: Workspace, checked: readonly string[], keys: Keys): Promise<void> {
  const own = new Set(checked);
  const repositories = new Set(checked.map((path) => workspace.repositoryOf(path)));
  const all = new Set([...own, ...[...repositories].flatMap((one) => one.candidates(one.root))]);
  for (const path of [...all].filter(mayHoldSecrets)) {
    const repository = workspace.repositoryOf(path);
    const document = mentionsScheme(repository.files.text(path) ?? '') ? repository.documentToCheck(path) : undefined;
    if (!document || document.problems.length > 0) continue;
    try {
      const revealed = await revealAll(
        envelopesIn(workspace, document),
        own.has(path) ? keys : workspace.keyring.ready,
      );
      knownSecretsOf(repository).learn(document, revealed);
    } catch (error) {
      // The file's own check says why it stays closed.
      if (!(error instanceof UserError)) throw error;
    }
  }
}

export async function revealAll(found: readonly Protected[], keys: Keys): Promise<Map<ProtectedValue, Revealed>> {
  const revealed = new Map<ProtectedValue, Revealed>();
  for (const { envelope } of found) {
    const encrypted = envelope.values.filter((value) => value.encrypted);
    const { values } = await envelope.reveal(encrypted, keys);
    encrypted.forEach((value, index) => revealed.set(value, values[index] as Revealed));
  }
  return revealed;
}
