// The Argo CD repository Secrets that the operator makes in each namespace.
import type { KeyObject } from 'node:crypto';
import { type Content, formatPath, lookupMerged, mergedEntriesOf, textAt } from '../../document';
import { Plaintext } from '../../keys';
import { refuseListed } from '../../repository/listed';
import { graphOf } from '../../deploy';
import { familyOf, operatorFor } from '../../analysis/paas';
import {
  type Delivery,
  describeLevel,
  type Family,
  inspectSshKey,
  isPaasObject,
  namespacesOf,
  type Operator,
  PAAS_GROUP,
  type PaasNamespace,
  type PaasObject,
  paasObjectsIn,
  rsaKeysOf,
} from '../../schemes/paas';
import { encryptedPlaceholder, type PreviewedSecret, type Previewer } from '../../workspace/preview';
import type { Workspace } from '../../workspace/workspace';
import { explain, opener } from './open';

/** A Paas shows all its namespaces, those of PaasNS objects in other files included. A PaasNS shows its own. */
export const previewPaas: Previewer = async (workspace, document, keys) => {
  refuseListed(document, isPaasObject);
  const objects = paasObjectsIn(document);
  if (objects.length === 0) return [];
  const repository = workspace.repositoryOf(document.path);
  const operator = operatorFor(repository, document.path);
  const privateKeys = await rsaKeysOf(keys);
  const appliers = graphOf(repository).appliersUsing(document.path);
  const shown = new Set<PaasObject>();
  const secrets: PreviewedSecret[] = [];
  for (const object of objects.toSorted((a, b) => a.kind.length - b.kind.length)) {
    if (shown.has(object)) continue;
    const family = familyOf(repository, object, provenOwner(workspace, object, privateKeys));
    family.members.forEach((member) => shown.add(member));
    for (const namespace of namespacesOf(family, operator)) {
      if (object.kind === 'PaasNS' && namespace.origin.object !== object) continue;
      for (const delivery of namespace.deliveries) {
        const content = contentOf(workspace, delivery, privateKeys);
        secrets.push({
          name: operator.secretName(delivery.secret.url),
          namespace: namespace.name,
          metadata: new Map([['labels', labelsOf(family, namespace)]]),
          appliers,
          ...content,
          notes: [...provenance(family, delivery, operator), ...(content.notes ?? [])],
        });
      }
    }
  }
  return secrets;
};

/** The name under which one of the object's values opens. */
function provenOwner(workspace: Workspace, object: PaasObject, keys: readonly KeyObject[]): string | undefined {
  const opened = object.secrets.map(opener(workspace, object, keys));
  return opened.map((one) => (one.failure ? undefined : one.paas)).find(Boolean);
}

type Delivered = Pick<PreviewedSecret, 'values' | 'inexact' | 'notes' | 'failures'>;

function contentOf(workspace: Workspace, { object, secret }: Delivery, keys: readonly KeyObject[]): Delivered {
  const holding = (key?: Plaintext): Delivered => ({
    values: new Map([
      ['type', new Plaintext('git')],
      ['url', new Plaintext(secret.url)],
      ['sshPrivateKey', key ?? encryptedPlaceholder(secret.url)],
    ]),
    inexact: new Map(key ? [] : [['sshPrivateKey', {}]]),
  });
  const failed = (why: string): Delivered => ({
    ...holding(),
    failures: [`The operator cannot decrypt ${formatPath(secret.path)}. ${why}`],
  });
  if (secret.state === 'deferred') return { ...holding(), notes: ['Its value is filled in before it is applied.'] };
  if (secret.state === 'clear') return failed('It is not encrypted.');
  if (secret.state === 'empty')
    return { ...holding(new Plaintext('')), notes: ['Its value is empty, so Argo CD gets no key.'] };
  const { plaintext, failure } = opener(workspace, object, keys)(secret);
  if (plaintext) {
    const { problem } = inspectSshKey(plaintext);
    return { ...holding(plaintext), notes: problem ? [problem] : [] };
  }
  if (failure.kind === 'damaged') return failed(explain(workspace, object, failure));
  return secret.state === 'partial-block' ? failed('It is not a whole number of blocks.') : { ...holding() };
}

function labelsOf({ name }: Family, { origin: { object } }: PaasNamespace): Map<string, Content> {
  const labels = { root: object.root, path: ['metadata', 'labels'] };
  const own = object.kind === 'PaasNS' ? lookupMerged(object.document, labels) : undefined;
  const inherited = mergedEntriesOf(own).filter(({ key }) => key.value !== 'app.kubernetes.io/instance');
  return new Map([
    ...inherited.map(({ key, value }): [string, Content] => [key.value, textAt(value) ?? '']),
    ['argocd.argoproj.io/secret-type', 'repo-creds'],
    [`${PAAS_GROUP}/managed-by-paas`, name],
  ]);
}

function provenance({ paas }: Family, { object, level, beats }: Delivery, { version }: Operator): string[] {
  const losers = beats.map((loser) => describeLevel(loser.object, loser.level)).join(' and ');
  const rules = version ? `in operator ${version}` : 'since operator 2.0';
  return [
    `From ${describeLevel(object, level)}${losers && `, which beats ${losers} ${rules}`}.`,
    ...(paas ? [] : ['Its Paas was not found in this repository, so what it inherits is not shown.']),
  ];
}
