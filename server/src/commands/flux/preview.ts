// The Secrets that a SOPS file, a plain manifest, a SopsSecret or a secretGenerator gives, as they are built.
import { clearPathsIn } from '../../analysis/built-leaves';
import {
  type Applier,
  type BuiltObject,
  finalIdentity,
  generatorFormat,
  graphOf,
  objectsWrittenIn,
  optsOut,
  secretHash,
} from '../../deploy';
import { type Content, type Document, formatPath, type Path, startsWithPath, textAt } from '../../document';
import type { Keys, Plaintext } from '../../keys';
import {
  fieldsAt,
  isSopsSecret,
  SECRET_FIELDS,
  SECRET_TEMPLATES,
  secretOf,
  secretTemplatesOf,
  settingAt,
  type Value,
  valueAt,
} from '../../kubernetes';
import type { Repository } from '../../repository';
import { listOf } from '../../workspace/action';
import { encryptedPlaceholder, type PreviewedSecret } from '../../workspace/preview';
import type { Workspace } from '../../workspace/workspace';
import { contentOf, storedIn, type Subject } from './contents';

const UNRESOLVED = /\$\{|<path:/;

export async function previewBuiltSecrets(
  workspace: Workspace,
  document: Document,
  keys: Keys,
): Promise<PreviewedSecret[]> {
  const repository = workspace.repositoryOf(document.path);
  const previews: { secret: PreviewedSecret; appliers: Applier[] }[] = [];
  for (const [object, applier] of secretsFrom(repository, document)) {
    for (const at of isSopsSecret(object) ? secretTemplatesOf(object).keys() : [undefined]) {
      const subject = { repository, keys, object, applier, failures: new Set<string>() };
      const secret = await (at === undefined ? previewOf(subject) : previewOfTemplate(subject, at));
      const twin = previews.find((other) => isSame(other.secret, secret));
      if (!twin) previews.push({ secret, appliers: applier ? [applier] : [] });
      else if (applier) twin.appliers.push(applier);
    }
  }
  return previews.map(({ secret, appliers }) => {
    const places = appliers.map(({ destination, name }) => [destination?.name, name].filter(Boolean).join(' › '));
    const notes = [...(places.length > 0 ? [`As built by ${listOf(places)}.`] : []), ...(secret.notes ?? [])];
    return { ...secret, appliers, notes };
  });
}

function secretsFrom(repository: Repository, document: Document): [BuiltObject, Applier | undefined][] {
  const { path, format } = document;
  const graph = graphOf(repository);
  const givesSecrets = (object: BuiltObject): boolean => object.kind === 'Secret' || isSopsSecret(object);
  const applied = [...graph.objectsFrom(path), ...graph.placementsOf(path)];
  const built = applied.flatMap(({ object, applier }, at): [BuiltObject, Applier][] => {
    const isFirst = applied.findIndex((other) => other.object === object && other.applier === applier) === at;
    return object && givesSecrets(object) && isFirst ? [[object, applier]] : [];
  });
  if (built.length > 0 || (format !== 'yaml' && format !== 'json')) return built;
  return objectsWrittenIn(document)
    .filter(givesSecrets)
    .map((object) => [object, undefined]);
}

async function previewOf(subject: Subject): Promise<PreviewedSecret> {
  const { object, applier, failures } = subject;
  const { values, inexact } = await valuesIn(subject, []);
  const isDecrypted = applier?.kind === 'flux' && applier.decrypts && !optsOut(object, 'decrypt');
  for (const path of isDecrypted && object.doubts.length === 0 ? clearPathsIn(object) : [])
    failures.add(`${formatPath(path)} is in clear, where Flux expects ciphertext.`);
  const { name, namespace, hashSuffix, unknown } = finalIdentity(object);
  const { type, immutable } = secretOf(object);
  const isExact = name && hashSuffix && inexact.size + failures.size === 0 && hasExactBytes(object);
  const hashed = isExact ? `, which gives ${name}-${secretHash(type, values)}` : '';
  const notes = [
    ...(hashSuffix ? [`kustomize appends a hash of the content to the name${hashed}.`] : []),
    ...(unknown ? [`The final name or namespace is not known. ${unknown.message}`] : []),
  ];
  const metadata = await metadataIn(subject, valueAt(object.value, 'metadata'));
  const known = { name, namespace, hashSuffix, type, immutable, values, inexact };
  return { ...known, metadata, appliers: [], notes, failures: [...failures] };
}

async function previewOfTemplate(subject: Subject, at: number): Promise<PreviewedSecret> {
  const { object, failures } = subject;
  const template = valueAt(object.value, ...SECRET_TEMPLATES, at);
  const { values, inexact } = await valuesIn(subject, [...SECRET_TEMPLATES, at]);
  const [name, type] = [await textIn(subject, template, 'name'), await textIn(subject, template, 'type')];
  const metadata = await metadataIn(subject, template);
  const notes = [`sops-secrets-operator makes it from the SopsSecret ${object.name}.`];
  const { namespace } = finalIdentity(object);
  return { name, namespace, metadata, type, values, inexact, appliers: [], notes, failures: [...failures] };
}

/** `within` leads to the map that has `data` and `stringData`. */
async function valuesIn(
  subject: Subject,
  within: Path,
): Promise<Required<Pick<PreviewedSecret, 'values' | 'inexact'>>> {
  const values = new Map<string, Plaintext>();
  const inexact = new Map<string, object>();
  // stringData comes last, and replaces data of the same name.
  for (const field of SECRET_FIELDS) {
    for (const entry of fieldsAt(subject.object.value, ...within, field)) {
      const [key, content] = [entry.key.value, await contentOf(subject, [...within, field], entry)];
      values.set(key, content ?? encryptedPlaceholder(key));
      if (!content || mayChange(subject, [...within, field, key], content)) inexact.set(key, {});
      else inexact.delete(key);
    }
  }
  return { values, inexact };
}

/** Whether something that the repository does not show may still fill the value in, or patch it. */
function mayChange({ object, applier, repository }: Subject, path: Path, content: Plaintext): boolean {
  const substitutes = applier?.kind === 'argo' || (applier?.variables && applier.variables.active !== false);
  const input = object.inputs?.findLast(({ keys }) => keys.includes(String(path.at(-1))));
  if (input?.file && repository.files.document(input.file)?.encoding === 'invalid') return true;
  // Flux finds no variable in a generator's base64.
  if (substitutes && !(input && applier.kind === 'flux') && UNRESOLVED.test(content.text() ?? '')) return true;
  return object.doubts.some((doubt) => startsWithPath(path, doubt.path));
}

async function metadataIn(subject: Subject, holder: Value | undefined): Promise<Map<string, Content>> {
  const metadata = new Map<string, Content>();
  for (const field of ['labels', 'annotations']) {
    const pairs = new Map<string, string>();
    for (const { key, value } of fieldsAt(holder, field))
      pairs.set(key.value, (await textIn(subject, value)) ?? textAt(value) ?? '');
    if (pairs.size > 0) metadata.set(field, pairs);
  }
  return metadata;
}

async function textIn(subject: Subject, value: Value | undefined, ...path: string[]): Promise<string | undefined> {
  const setting = settingAt(value, ...path);
  return setting && (await storedIn(subject, setting))?.text();
}

/** The hash covers the data as it is built. Flux lays a decrypted YAML or JSON file out in its own way. */
function hasExactBytes({ inputs, doubts, value, unsubstituted }: BuiltObject): boolean {
  const isExact = inputs?.every((one) => one.kind !== 'file' || !one.encrypted || generatorFormat(one) === 'binary');
  return (
    isExact === true &&
    doubts.length === 0 &&
    valueAt(value, 'data') === valueAt(unsubstituted ?? value, 'data') &&
    !valueAt(value, 'stringData')
  );
}

function isSame(a: PreviewedSecret, b: PreviewedSecret): boolean {
  // Values print as hidden, so they are compared apart.
  const shape = (secret: PreviewedSecret): string =>
    JSON.stringify(secret, (_, value: unknown) => (value instanceof Map ? [...value] : value));
  return shape(a) === shape(b) && [...a.values].every(([name, value]) => b.values.get(name)?.equals(value));
}
