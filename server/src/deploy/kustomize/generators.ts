// secretGenerator, configMapGenerator and ksops.
import { type Format, formatOfName, lineSpans, textAt } from '../../document';
import { basename, resolve } from '../../paths';
import type { Build } from './build';
import { notePlugin } from './plugins';
import { answersTo, changeObject, createObject, objectsOf, withDoubt } from '../object';
import type { BuiltObject, GeneratorInput, Role } from '../model';
import {
  assemble,
  describeObject,
  type Field,
  fieldsAt,
  isTrue,
  listAt,
  mapping,
  NAME,
  NAMESPACE,
  type Origin,
  originAt,
  scalar,
  type Scalar,
  settingAt,
  settingsAt,
  type Value,
  valueAt,
  withValue,
} from '../../kubernetes';

interface Datum {
  readonly key: string;
  readonly text: string | undefined;
  readonly origin: Origin;
}

interface ReadInput {
  readonly input: GeneratorInput;
  readonly data: readonly Datum[];
}

export function runGenerators(build: Build, folder: string, kustomization: Value): void {
  const shared = valueAt(kustomization, 'generatorOptions');
  for (const entry of listAt(kustomization, 'configMapGenerator')) generate(build, folder, entry, 'ConfigMap', shared);
  for (const entry of listAt(kustomization, 'secretGenerator')) generate(build, folder, entry, 'Secret', shared);
  for (const entry of settingsAt(kustomization, 'generators')) runPlugin(build, folder, entry);
}

function generate(build: Build, folder: string, entry: Value, kind: string, shared: Value | undefined): void {
  const role = kind === 'Secret' ? 'secret-input' : 'config-map-input';
  const env = settingAt(entry, 'env');
  const read = [
    ...settingsAt(entry, 'envs').map((reference) => readEnv(build, folder, reference, role)),
    ...(env ? [readEnv(build, folder, env, role, true)] : []),
    ...settingsAt(entry, 'literals').map((literal) => readLiteral(build, literal)),
    ...settingsAt(entry, 'files').map((reference) => readFile(build, folder, reference, role)),
  ];
  refuseRepeatedKeys(build, read);
  const options = [shared, valueAt(entry, 'options')];
  const data = read.flatMap((one) => one.data).map((datum) => toField(datum, kind));
  const value = assemble(entry.span, {
    apiVersion: 'v1',
    kind,
    'metadata.name': settingAt(entry, 'name'),
    'metadata.namespace': settingAt(entry, 'namespace'),
    'metadata.labels': union(options.map((one) => valueAt(one, 'labels'))),
    'metadata.annotations': union(options.map((one) => valueAt(one, 'annotations'))),
    type: kind === 'Secret' ? (settingAt(entry, 'type') ?? 'Opaque') : undefined,
    immutable: options.map((one) => valueAt(one, 'immutable')).find((one) => isTrue(one)),
    data: mapping(entry.span, data),
  });
  const object = {
    ...createObject(value, { file: entry.span.file, document: 0, encrypted: false }),
    inputs: read.map(({ input }) => input),
    hashSuffix: !options.some((one) => isTrue(one, 'disableNameSuffixHash')),
  };
  absorb(build, object, settingAt(entry, 'behavior'));
}

function refuseRepeatedKeys(build: Build, read: readonly ReadInput[]): void {
  const seen = new Map<string, Origin>();
  for (const { input, data } of read) {
    // An encrypted file in another format gives lines that are no keys.
    if (input.kind === 'env' && input.encrypted && input.marker !== 'dotenv') continue;
    for (const { key, origin } of data) {
      const first = seen.get(key);
      const message = `The generator gets the key ${key} twice. Keep one.`;
      if (first) build.refuse(input.origin, message, { origin: first, message: 'The first' });
      seen.set(key, origin);
    }
  }
}

function toField({ key, text, origin }: Datum, kind: string): Field {
  const value: Scalar =
    text === undefined
      ? { opaque: true, ...scalar('', origin) }
      : scalar(kind === 'Secret' ? Buffer.from(text).toString('base64') : text, origin);
  return { key: scalar(key, origin), value };
}

function readLiteral(build: Build, { value, span: origin }: Scalar): ReadInput {
  if (value.indexOf('=') < 1) build.refuse(origin, 'A literal must be KEY=VALUE.');
  const [key = '', ...rest] = value.split('=');
  const text = rest.join('=').replace(/^(["'])(.*)\1$/s, '$2');
  const input = { kind: 'literal', origin, file: undefined, keys: [key], encrypted: false, marker: undefined } as const;
  return { input, data: [{ key, text, origin }] };
}

function readFile(build: Build, folder: string, { value, span: origin }: Scalar, role: Role): ReadInput {
  const equals = value.indexOf('=');
  const { file, summary } = build.open(folder, scalar(value.slice(equals + 1), origin), role, 'marker');
  const key = equals < 0 ? basename(file ?? value) : value.slice(0, equals);
  const { encrypted = false, marker } = 'reason' in summary ? {} : summary;
  return {
    input: { kind: 'file', origin, file, keys: [key], encrypted, marker },
    data: [{ key, text: undefined, origin }],
  };
}

function readEnv(build: Build, folder: string, reference: Scalar, role: Role, underEnv?: boolean): ReadInput {
  const origin = reference.span;
  const { file, summary } = build.open(folder, reference, role, 'text');
  const { encrypted = false, marker, text = '' } = 'reason' in summary ? {} : summary;
  const data = [...lineSpans(text)].flatMap((span): Datum[] => {
    const [, key, content = ''] =
      /^\s*([\w.-][\w. -]*(?==)|[\w.-]+)(?:=(.*))?$/.exec(text.slice(span.start, span.end)) ?? [];
    if (!file || key === undefined || (encrypted && key.startsWith('sops_'))) return [];
    return [{ key, text: content.startsWith('ENC[') ? undefined : content, origin: { file, ...span } }];
  });
  const keys = data.map(({ key }) => key);
  return { input: { kind: 'env', origin, file, keys, encrypted, marker, underEnv }, data };
}

/** Later maps win. Undefined when all are empty. */
function union(maps: readonly (Value | undefined)[]): Value | undefined {
  const fields = [...new Map(maps.flatMap((map) => fieldsAt(map)).map((field) => [field.key.value, field])).values()];
  return fields[0] && mapping(fields[0].key.span, fields);
}

function absorb(build: Build, made: BuiltObject, behavior: Scalar | undefined): void {
  const at = build.objects.findIndex((object) => answersTo(object, made));
  const old = build.objects[at];
  if (behavior?.value !== 'merge' && behavior?.value !== 'replace') {
    if (old?.doubts.length === 0) {
      const message = `${describeObject(made)} is already in the build. Rename one, or set behavior to merge or replace.`;
      const related = { origin: originAt(old.value, ...NAME), message: 'The other one' };
      build.refuse(originAt(made.value, ...NAME), message, related);
    }
    return void build.objects.push(made);
  }
  if (!old) {
    if (build.isComplete())
      build.refuse(
        behavior.span,
        `There is no ${describeObject(made)} to ${behavior.value}. Correct the name or namespace.`,
      );
    const unknown = build.unknown('unmodelled', behavior.span, 'The object that this changes is not visible.');
    return void build.objects.push(withDoubt(made, [], unknown));
  }
  const merges = behavior.value === 'merge';
  // Nothing else of the old object survives, not even `sops` or `stringData`.
  let value: Value | undefined = made.value;
  for (const path of [NAME, NAMESPACE]) value = withValue(value, path, valueAt(old.value, ...path));
  for (const path of [['metadata', 'labels'], ['metadata', 'annotations'], ...(merges ? [['data']] : [])]) {
    value = withValue(value, path, union([valueAt(old.value, ...path), valueAt(made.value, ...path)]));
  }
  const changed = changeObject(old, value ?? made.value, {
    kind: merges ? 'generator-merge' : 'generator-replace',
    origin: behavior.span,
    wrote: fieldsAt(made.value, 'data').map(({ key }) => ['data', key.value]),
    removed: fieldsAt(old.value).flatMap(({ key }) => (valueAt(value, key.value) ? [] : [[key.value]])),
    source: made.inputs ? undefined : made.source,
  });
  build.objects[at] = {
    ...changed,
    source: merges ? old.source : made.source,
    inputs: merges ? [...(old.inputs ?? []), ...(made.inputs ?? [])] : made.inputs,
    hashSuffix: old.hashSuffix && made.hashSuffix,
  };
}

function runPlugin(build: Build, folder: string, entry: Scalar): void {
  const unmodelled = (): void => void build.unknown('unmodelled', entry.span, 'This generator is not run.');
  if (build.fileTree.kindOf(resolve(folder, entry.value)) === 'directory') return unmodelled();
  const loaded = build.load(folder, entry, 'configuration', entry.value.includes('\n'));
  for (const plugin of 'reason' in loaded ? [] : loaded.documents) {
    notePlugin(build, entry, plugin);
    if (textAt(plugin, 'kind') === 'ksops') runKsops(build, folder, plugin);
    else if (plugin.kind === 'map') unmodelled();
  }
}

function runKsops(build: Build, folder: string, plugin: Value): void {
  for (const reference of settingsAt(plugin, 'files')) {
    const loaded = build.load(folder, reference, 'ksops', false);
    if ('reason' in loaded) continue;
    for (const object of loaded.documents.flatMap((root, at) => objectsOf(root, loaded.file ?? '', at)))
      absorbAnnotated(build, object);
  }
  for (const entry of listAt(plugin, 'secretFrom')) {
    const files = [...settingsAt(entry, 'files'), ...settingsAt(entry, 'binaryFiles')];
    const read = [
      ...files.map((reference) => readFile(build, folder, reference, 'ksops')),
      ...settingsAt(entry, 'envs').map((reference) => readEnv(build, folder, reference, 'ksops')),
    ];
    const data = read.flatMap((one) => one.data).map((datum) => toField(datum, 'Secret'));
    const [metadata, type] = [valueAt(entry, 'metadata'), valueAt(entry, 'type')];
    const value = assemble(entry.span, {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata,
      type,
      data: mapping(entry.span, data),
    });
    const source = { file: entry.span.file, document: 0, encrypted: false };
    absorbAnnotated(build, { ...createObject(value, source), inputs: read.map(({ input }) => input) });
  }
}

/** What a plugin makes carries its options as annotations. */
function absorbAnnotated(build: Build, object: BuiltObject): void {
  const option = (name: string): Scalar | undefined =>
    settingAt(object.value, 'metadata', 'annotations', `kustomize.config.k8s.io/${name}`);
  absorb(build, { ...object, hashSuffix: isTrue(option('needs-hash')) }, option('behavior'));
}

/** The format in which Flux decrypts an input: by the key's suffix under `files`, and by the file's under `envs`. */
export function generatorFormat(input: Pick<GeneratorInput, 'kind' | 'keys'> & { file?: string }): Format {
  const {
    kind,
    file = '',
    keys: [key = ''],
  } = input;
  if (kind === 'file') return key.endsWith('.dockerconfigjson') ? 'json' : formatOfName(key);
  const format = formatOfName(file);
  return format === 'binary' ? 'dotenv' : format;
}
