// New Secret and Copy Secret, as an editor asks for them.
import { isManifest, isSecret, nameOf, namespaceOf, requireName } from '../../kubernetes';
import { isInside, relative, resolve } from '../../paths';
import { ownerOf, requireKeyToWrite } from '../../protection/schemes';
import { isConfigFile } from '../../repository';
import { checkBy, UserError } from '../../user-error';
import { askText, choose, type Outcome, type Target } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { type Kind, KINDS, unattended } from './ask-values';
import { copySecret, requireTarget, schemesForCopy } from './copy';
import { createSecret, prospectOf, requireNewManifest } from './create';
import { standIn, suggestedPath } from './names';
import { openIdentity } from './prospect';
import { checkValues, SECRET_TYPES } from './types';

const NAMESPACE = 'Namespace (leave it empty when kustomize or Flux sets it)';

/** What the place that needs a Secret says about it. */
export interface Wanted {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly kind: Kind | undefined;
  readonly keys: readonly string[];
}

export function newSecret(workspace: Workspace, { path }: Target): Promise<Outcome> {
  return askForSecret(workspace, workspace.folderOf(path));
}

export async function askForSecret(workspace: Workspace, folder: string, wanted?: Wanted): Promise<Outcome> {
  const { root, files } = workspace.repositoryAt(folder);
  // With any configuration, the answer depends on the file's path.
  if (![...files.paths()].some(isConfigFile))
    await requireKeyToWrite(workspace, standIn(suggestedPath(workspace, folder, 'secret')));

  const kind = wanted?.kind ?? (await askKind(workspace));
  const name = wanted?.name ?? (await askName(workspace));
  const namespace = wanted ? wanted.namespace : await askNamespace(workspace, NAMESPACE);
  const path = await askPath(workspace, root, 'File to create', suggestedPath(workspace, folder, name), async (one) => {
    requireNewManifest(workspace, one);
    await requireKeyToWrite(workspace, standIn(one));
    openIdentity(await prospectOf(workspace, one, { name, namespace }), { namespace });
  });
  const notes: string[] = [];
  const values = await kind.ask({ workspace, root, keys: wanted?.keys ?? [], notes });
  notes.push(...checkValues(kind.type, values, workspace.host.now()));
  const outcome = await createSecret(
    workspace,
    path,
    { name, namespace, type: SECRET_TYPES[kind.type], values },
    { namespace, isLiteral: true },
  );
  return { ...outcome, notes: [...notes, ...(outcome.notes ?? [])] };
}

export async function askForCopy(workspace: Workspace, { path }: Target): Promise<Outcome> {
  const source = workspace.document(path);
  const { root } = workspace.repositoryOf(path);
  await ownerOf(workspace, source).decrypt(workspace, source, { keys: workspace.keyring.interactive });
  const to = await askPath(workspace, root, 'File to copy it to', path, (one) => requireTarget(workspace, source, one));

  const schemes = schemesForCopy(workspace, source, to, {});
  const question = { message: 'How should the copy be encrypted?', unattended: 'Use `keyloupe copy --to`.' };
  const chosen =
    schemes.length > 1
      ? await choose(
          workspace,
          question,
          schemes.map(({ name }) => name),
        )
      : undefined;
  const objects = source.roots.filter(isManifest);
  const [oldName, oldNamespace] = [nameOf(objects[0]), namespaceOf(objects[0])];
  // With another namespace or scheme to come, the copy may well keep the name.
  const mayClash = !oldNamespace && isSecret(objects[0]) && schemes.every((one) => one === ownerOf(workspace, source));
  const requireFree = async (name: string): Promise<unknown> =>
    mayClash && openIdentity(await prospectOf(workspace, to, { name, namespace: undefined }), {});
  const name = objects.length === 1 ? await askName(workspace, oldName, requireFree) : oldName;
  const namespace = oldNamespace && (await askNamespace(workspace, 'Namespace of the copy', oldNamespace));
  return copySecret(workspace, path, to, {
    to: schemes.find((scheme) => scheme.name === chosen)?.id,
    name: name === oldName ? undefined : name,
    namespace: namespace === oldNamespace ? undefined : namespace,
  });
}

async function askKind(workspace: Workspace): Promise<Kind> {
  const label = await choose(workspace, { message: 'What should the Secret hold?', unattended }, [...KINDS.keys()]);
  return KINDS.get(label) as Kind;
}

function askName(workspace: Workspace, suggestion?: string, require?: (name: string) => unknown): Promise<string> {
  const check = checkBy((answer) => {
    if (answer !== suggestion) requireName('name', answer);
    return require?.(answer);
  });
  return askText(workspace, { message: 'Name of the Secret', unattended, check }, suggestion);
}

async function askNamespace(workspace: Workspace, message: string, suggestion = ''): Promise<string | undefined> {
  const check = checkBy((answer) => answer === suggestion || requireName('namespace', answer));
  return (await askText(workspace, { message, unattended, check }, suggestion || undefined)) || undefined;
}

async function askPath(
  workspace: Workspace,
  root: string,
  message: string,
  suggestion: string,
  require: (path: string) => unknown,
): Promise<string> {
  const check = checkBy((answer) => {
    const path = resolve(root, answer);
    if (!isInside(root, path)) throw new UserError('usage', 'That is outside the repository.', 'Give a path in it.');
    return require(path);
  });
  return resolve(root, await askText(workspace, { message, unattended, check }, relative(root, suggestion)));
}
