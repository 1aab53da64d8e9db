// The kinds that make a Secret, and what each shows of it.
import { type Path, textAt } from '../../document';
import { type BuiltObject, doubtAbout, finalIdentity } from '../../deploy';
import {
  fieldsAt,
  isSecretKind,
  isTrue,
  listAt,
  NAME,
  originAt,
  SECRET_FIELDS,
  settingAt,
  type Value,
  valueAt,
} from '../../kubernetes';
import { ENCRYPTED_DATA, isSealedSecret, TEMPLATE, TEMPLATE_DATA } from '../../schemes/sealed';
import { copiesOf, isFilledElsewhere } from './copies';
import type { MadeKey, MadeSecret } from './model';

export type Made = Omit<MadeSecret, 'applier' | 'site'>;
type Keys = readonly (readonly [string, MadeKey])[];

interface Recipe {
  readonly name: Path;
  /** Where its `type`, `immutable` and `metadata` stand. */
  readonly template: Path;
  readonly keys: Keys;
  /** The fields that the keys come from. Undefined when more keys can come from elsewhere. */
  readonly keysFrom: readonly Path[] | undefined;
  readonly rest?: Partial<Made>;
}

/** Argo CD finds the logins of repositories and clusters by it. */
export const ARGO_LABEL = 'argocd.argoproj.io/secret-type';
const ASKS_FOR_CERTIFICATE = /^(cert-manager\.io\/(cluster-)?issuer|kubernetes\.io\/tls-acme)$/;
const EVERYWHERE = { namespace: undefined, copiedTo: () => true, isShared: true };

export function secretsMadeBy(object: BuiltObject): Made[] {
  return recipesOf(object).map(({ name, template, keys, keysFrom, rest }) => {
    const [type, metadata] = [[...template, 'type'], rest?.metadata ?? valueAt(object.value, ...template, 'metadata')];
    const isPlain = keys.length > 0 && keys.every(([key]) => !key.includes('${'));
    return {
      name: doubtAbout(object, ...name) ? undefined : textAt(object.value, ...name),
      nameAt: name === NAME ? object.namedAt : originAt(object.value, ...name),
      namespace: finalIdentity(object).namespace,
      maker: object,
      type: textAt(object.value, ...type) || undefined,
      hasKnownType: !doubtAbout(object, ...type),
      typeAt: originAt(object.value, ...type),
      immutable: isTrue(object.value, ...template, 'immutable') || undefined,
      values: new Map(keys),
      hasAllKeys: isPlain && !isFilledElsewhere(metadata) && !!keysFrom?.every((path) => !doubtAbout(object, ...path)),
      metadata,
      isShared: isFilledElsewhere(metadata),
      copiedTo: copiesOf(metadata),
      ...rest,
    };
  });
}

function recipesOf(object: BuiltObject): Recipe[] {
  const { group, kind, value } = object;
  if (isSecretKind(object)) return [plainSecret(object)];
  if (kind === 'SealedSecret') return isSealedSecret(value) ? [sealedSecret(value)] : [];
  if (kind === 'SopsSecret') return listAt(value, 'spec', 'secretTemplates').map((_, at) => sopsSecret(value, at));
  if (group === 'external-secrets.io' && kind === 'ExternalSecret') return externalSecret(value, ['spec'], NAME);
  if (group === 'external-secrets.io' && kind === 'ClusterExternalSecret') {
    const name = settingAt(value, 'spec', 'externalSecretName') ? ['spec', 'externalSecretName'] : NAME;
    return externalSecret(value, ['spec', 'externalSecretSpec'], name).map((one) => ({ ...one, rest: EVERYWHERE }));
  }
  if (group === 'cert-manager.io' && kind === 'Certificate') return [certificate(value, ['spec', 'secretName'])];
  if (group === 'talos.dev' && kind === 'ServiceAccount')
    return [{ name: NAME, template: ['spec'], keys: [['config', { origin: object.namedAt }]], keysFrom: undefined }];
  if (kind === 'Ingress' || kind === 'Gateway') return askedOfCertManager(value);
  return group.endsWith('kyverno.io') ? generatedByPolicy(value) : [];
}

function plainSecret({ value, name, inputs = [] }: BuiltObject): Recipe {
  const isFilled = textAt(value, 'type') === 'kubernetes.io/service-account-token' || name === 'argocd-secret';
  const isUnread = inputs.some(
    ({ kind, keys, encrypted, marker }) => keys.length === 0 || (kind === 'env' && encrypted && marker !== 'dotenv'),
  );
  const fields = SECRET_FIELDS.map((field) => [field]);
  return {
    name: NAME,
    template: [],
    keys: keysAt(value, ...fields),
    keysFrom: isFilled || isUnread ? undefined : fields,
  };
}

/** The controller takes the name of the SealedSecret, whatever the template says. */
function sealedSecret(value: Value): Recipe {
  const keys = keysAt(value, TEMPLATE_DATA, ENCRYPTED_DATA);
  const keysFrom = textAt(value, 'spec', 'data') ? undefined : [TEMPLATE_DATA, ENCRYPTED_DATA];
  return { name: NAME, template: TEMPLATE, keys, keysFrom };
}

function sopsSecret(value: Value, at: number): Recipe {
  const template = ['spec', 'secretTemplates', at];
  const keysFrom = SECRET_FIELDS.map((field) => [...template, field]);
  const rest = { metadata: valueAt(value, ...template) };
  return { name: [...template, 'name'], template, keys: keysAt(value, ...keysFrom), keysFrom, rest };
}

/** A template with data of its own replaces what is fetched, unless it is told to merge. */
function externalSecret(value: Value, spec: Path, ownName: Path): Recipe[] {
  const [target, template] = [
    [...spec, 'target'],
    [...spec, 'target', 'template'],
  ];
  const policy = textAt(value, ...target, 'creationPolicy');
  if (policy === 'None' || valueAt(value, ...target, 'manifest')) return [];
  const templated = keysAt(value, [...template, 'data']);
  const hasOtherTemplates = listAt(value, ...template, 'templateFrom').length > 0;
  const keepsFetched =
    (templated.length === 0 && !hasOtherTemplates) || textAt(value, ...template, 'mergePolicy') === 'Merge';
  const fetched = listAt(value, ...spec, 'data').flatMap((item) => settingAt(item, 'secretKey') ?? []);
  const isOpen =
    policy === 'Merge' || hasOtherTemplates || (keepsFetched && listAt(value, ...spec, 'dataFrom').length > 0);
  return [
    {
      name: settingAt(value, ...target, 'name') ? [...target, 'name'] : ownName,
      template,
      keys: [...(keepsFetched ? fetched : []).map((key) => [key.value, { origin: key.span }] as const), ...templated],
      keysFrom: isOpen ? undefined : [[...spec, 'data'], template],
      rest: {
        ...(valueAt(value, ...template) ? {} : { metadata: valueAt(value, 'metadata') }),
        ...(policy === 'Merge' ? { hasKnownType: false } : {}),
        ...(policy === 'Merge' || policy === 'Orphan' ? { isShared: true } : {}),
      },
    },
  ];
}

function certificate(value: Value, name: Path, isShared = false): Recipe {
  const origin = originAt(value, ...name);
  const hasMore = isShared || valueAt(value, 'spec', 'keystores') || valueAt(value, 'spec', 'additionalOutputFormats');
  return {
    name,
    template: ['spec', 'secretTemplate'],
    keys: ['tls.crt', 'tls.key', 'ca.crt'].map((key) => [key, { origin }]),
    keysFrom: hasMore ? undefined : [['spec', 'keystores']],
    rest: { type: 'kubernetes.io/tls', metadata: valueAt(value, 'spec', 'secretTemplate'), isShared },
  };
}

function askedOfCertManager(value: Value): Recipe[] {
  if (!fieldsAt(value, 'metadata', 'annotations').some(({ key }) => ASKS_FOR_CERTIFICATE.test(key.value))) return [];
  const names = [
    ...listAt(value, 'spec', 'tls').map((_, at) => ['spec', 'tls', at, 'secretName']),
    ...listAt(value, 'spec', 'listeners').map((_, at) => [
      'spec',
      'listeners',
      at,
      'tls',
      'certificateRefs',
      0,
      'name',
    ]),
  ];
  return names.filter((name) => settingAt(value, ...name)).map((name) => certificate(value, name, true));
}

function generatedByPolicy(value: Value): Recipe[] {
  return listAt(value, 'spec', 'rules').flatMap((rule, at) => {
    const template = ['spec', 'rules', at, 'generate'];
    const rest = { ...EVERYWHERE, hasKnownType: false };
    const recipe = { name: [...template, 'name'], template, keys: [], keysFrom: undefined, rest };
    return textAt(rule, 'generate', 'kind') === 'Secret' ? recipe : [];
  });
}

function keysAt(object: Value, ...paths: readonly Path[]): Keys {
  return paths
    .flatMap((path) => fieldsAt(object, ...path))
    .filter(({ key }) => key.value !== '$patch')
    .map(({ key, value }) => [key.value, { origin: key.span, value }]);
}
