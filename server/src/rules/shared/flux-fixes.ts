// Fixes that complete a Kustomization's spec.decryption.
import { remember } from '../../collections';
import { type Content, type Document, itemsOf, nodeAt, renderYaml, setValue, textAt } from '../../document';
import { objectOf } from '../../kubernetes';
import { basename, dirname, resolve } from '../../paths';
import type { Repository } from '../../repository';
import { keySecretOf } from '../../analysis/cluster-keys';
import { controllerOf } from '../../analysis/controller';
import { type Applier, graphOf } from '../../deploy';
import { blockOf } from '../../schemes/sops';
import { attempt } from '../../user-error';
import { editFix, type Fix } from '../rule';
import { isOverwritten } from './overlays';

const USUAL_SECRET = 'sops-age';

/** The Secret that its neighbours use; else none where the controller has a key; else the name in Flux's guide. */
function likelySecret(repository: Repository, { cluster, namespace }: Applier): string | undefined {
  if (!cluster) return USUAL_SECRET;
  const graph = graphOf(repository);
  const neighbours = graph.appliersIn(cluster).filter((other) => other.decrypts && other.namespace === namespace);
  const used = neighbours.map(keySecretOf).find(({ name, isKnown }) => name && isKnown)?.name;
  return used ?? (controllerOf(graph, repository.files, cluster).globalKey ? undefined : USUAL_SECRET);
}

// Each of a Kustomization's encrypted files offers the same fix.
const offered = new WeakMap<Applier, readonly Fix[]>();

export function addDecryption(repository: Repository, applier: Applier): readonly Fix[] {
  // The graph outlives an edit to a comment, but a fix does not.
  const isCurrent = (fix: Fix): boolean =>
    'changes' in fix && fix.changes.every(({ path, base }) => repository.files.text(path) === base);
  if (!offered.get(applier)?.every(isCurrent)) offered.delete(applier);
  return remember(offered, applier, () => decryptionFixes(repository, applier));
}

function decryptionFixes(repository: Repository, applier: Applier): Fix[] {
  const name = keySecretOf(applier).name ?? likelySecret(repository, applier);
  const settings = new Map<string, Content>([['provider', 'sops']]);
  if (name !== undefined) settings.set('secretRef', new Map([['name', name]]));
  const key = name === undefined ? "the controller's key" : `the Secret ${name}`;
  return setDecryption(repository, applier, `Decrypt in ${applier.name} with ${key}`, settings);
}

function setDecryption(
  repository: Repository,
  { object }: Applier,
  title: string,
  settings: ReadonlyMap<string, Content>,
): Fix[] {
  // A patch that sets it would undo the fix.
  if (!object || isOverwritten(object, ['spec', 'decryption'])) return [];
  const { file, document: root } = object.source;
  const document = repository.files.document(file);
  const { kind, value: written } = objectOf(document?.roots[root]);
  if (!document || kind !== 'Kustomization' || blockOf(document, root)) return [];
  const fixes = attempt(() => {
    const beside = repository.files.document(resolve(dirname(file), 'kustomization.yaml'));
    if (basename(file) === 'gotk-sync.yaml' && beside) return [patchFix(title, beside, object.name, settings)];
    if (!nodeAt(written, 'spec', 'decryption')) {
      return [editFix(title, document, setValue(document, { root, path: ['spec', 'decryption'] }, settings))];
    }
    const edits = [...settings]
      .filter(([field, value]) =>
        field === 'provider'
          ? textAt(written, 'spec', 'decryption', field) !== value
          : !nodeAt(written, 'spec', 'decryption', field),
      )
      .slice(0, 1)
      .flatMap(([field, value]) => setValue(document, { root, path: ['spec', 'decryption', field] }, value));
    return edits.length > 0 ? [editFix(title, document, edits)] : [];
  });
  return fixes ?? [];
}

/** `flux bootstrap` writes gotk-sync.yaml afresh each time, but keeps the patches beside it. */
function patchFix(title: string, kustomization: Document, name: string, settings: Content): Fix {
  const operation = new Map<string, Content>([
    ['op', 'add'],
    ['path', '/spec/decryption'],
    ['value', settings],
  ]);
  const target = new Map([
    ['kind', 'Kustomization'],
    ['name', name],
  ]);
  const patch = new Map<string, Content>([
    ['target', target],
    ['patch', renderYaml([operation])],
  ]);
  const path = ['patches', itemsOf(nodeAt(kustomization.roots[0], 'patches')).length];
  return editFix(title, kustomization, setValue(kustomization, { root: 0, path }, patch));
}
