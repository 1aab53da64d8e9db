import type { Document } from '../../document';
import type { Repository } from '../../repository';
import { keySecretOf } from '../../analysis/cluster-keys';
import { controllerOf } from '../../analysis/controller';
import { type AppliedObject, doubtAbout, finalIdentity, graphOf, perGraph } from '../../deploy';
import { groupBy } from '../../collections';
import { type Field, fieldsAt, type Origin, originAt } from '../../kubernetes';
import { editFix, type Fix, type Report, type Rule } from '../rule';
import { graphFor, merged, relatedAt } from '../shared/flux';

const ANY_ENTRY = /\.(agekey|asc)$|^sops\.(vault-token|aws-kms|azure-kv|gcp-kms)$/;
const AGE_ENTRY = /\.agekey$/;
const ENTRY_MAPS: Readonly<Record<string, readonly (readonly string[])[]>> = {
  Secret: [['data'], ['stringData']],
  SealedSecret: [
    ['spec', 'encryptedData'],
    ['spec', 'template', 'data'],
  ],
};

const byKeySecret = perGraph(({ appliers }) => groupBy(appliers, (applier) => keySecretOf(applier).name));

export const rule: Rule = {
  id: 'flux-key-entry-name',
  severity: 'error',
  summary: 'The decryption Secret has no entry that Flux reads.',
  doc: `Flux goes by the entry's name, and silently ignores \`keys.txt\` or \`age.key\`. It reads \`*.agekey\`, \`*.asc\`, \`sops.vault-token\`, \`sops.aws-kms\`, \`sops.azure-kv\` and \`sops.gcp-kms\`. From the Secret of \`--sops-age-secret\` it reads only \`*.agekey\`.

\`keyloupe keys secret FILE\` prints a Secret with the right name. A decryption Secret that is not in the repository is normal, and is not reported.`,
  *check(context) {
    const { document, repository } = context;
    const graph = /Secret|secretGenerator/.test(document.text) ? graphFor(context) : undefined;
    yield* merged((graph?.objectsFrom(document.path) ?? []).flatMap((one) => checkSecret(repository, document, one)));
  },
};

function checkSecret(repository: Repository, document: Document, applied: AppliedObject): Report[] {
  const { object } = applied;
  const maps = Object.hasOwn(ENTRY_MAPS, object.kind) ? (ENTRY_MAPS[object.kind] ?? []) : [];
  const entries = maps.flatMap((path) => fieldsAt(object.value, ...path));
  const [first] = entries;
  const has = (names: RegExp): boolean => entries.some(({ key }) => names.test(key.value) || key.value.includes('${'));
  if (!first || has(AGE_ENTRY) || maps.some((path) => doubtAbout(object, ...path))) return [];
  const reader = readersOf(repository, applied).find(({ reads }) => !has(reads));
  if (!reader) return [];
  const isHere = first.key.span.file === document.path;
  const name = originAt(object.value, 'metadata', 'name');
  const others = reader.reads === ANY_ENTRY ? ", or a PGP key's in .asc" : '';
  return [
    {
      span: isHere ? first.key.span : name.file === document.path ? name : { start: 0, end: 0 },
      message: `Flux decrypts with this Secret, but reads none of its entries. An age key's name must end in .agekey${others}.`,
      related: [relatedAt(reader.origin, 'Names this Secret')],
      fixes: isHere && entries.length === 1 ? renames(document, applied, first) : [],
    },
  ];
}

function readersOf(repository: Repository, { object, applier }: AppliedObject): { origin: Origin; reads: RegExp }[] {
  const { name, namespace, hashSuffix } = finalIdentity(object);
  const cluster = applier.destination;
  if (!cluster || name === undefined || namespace === undefined || hashSuffix) return [];
  const graph = graphOf(repository);
  const own = (byKeySecret(graph).get(name) ?? []).flatMap((other) => {
    const refers = other.decrypts && other.cluster === cluster && other.namespace === namespace;
    const origin = refers && other.object && originAt(other.object.value, 'spec', 'decryption', 'secretRef', 'name');
    return origin ? [{ origin, reads: ANY_ENTRY }] : [];
  });
  const { globalKey } = controllerOf(graph, repository.files, cluster);
  const isGlobal = globalKey?.secret?.name === name && globalKey.secret.namespace === namespace;
  return isGlobal ? [...own, { origin: globalKey.origin, reads: AGE_ENTRY }] : own;
}

function renames(document: Document, { object }: AppliedObject, { key }: Field): Fix[] {
  const name = /pgp|gpg/i.test(key.value) ? 'identity.asc' : 'identity.agekey';
  const title = `Rename the entry to ${name}`;
  if (object.source.encrypted) return [{ title, action: 'renameKey', argument: name }];
  const input = object.inputs?.find(({ origin }) => origin.start === key.span.start);
  if (!input) return [editFix(title, document, [{ span: key.span, text: name }])];
  const written = document.text.slice(key.span.start, key.span.end);
  const text = written.replace(/^(["']?)([^=]*=)?/, `$1${name}=`);
  // Flux takes an encrypted file's format from the key's suffix.
  return input.encrypted ? [] : [editFix(title, document, [{ span: key.span, text }])];
}
