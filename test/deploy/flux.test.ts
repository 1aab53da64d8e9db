import { describe, expect, test } from 'vitest';
import { chainOf, doubtAbout } from '../../server/src/deploy';
import { originAt } from '../../server/src/kubernetes';
import { bootstrap, CIPHERTEXT, DECRYPTION, flux, gitRepository, graphOf, manifest, secret, toText } from './support';

const db = { 'apps/db/secret.yaml': secret('db', { namespace: 'shop' }) };
const addDecryption = toText({ kind: 'Kustomization', metadata: { name: 'any' }, spec: DECRYPTION });
const withApp = (spec, more = {}) =>
  graphOf({ ...bootstrap(), 'clusters/prod/db.yaml': flux('db', './apps/db', spec), ...db, ...more });

describe('decryption from a parent', () => {
  const family = (target, labels) =>
    graphOf({
      ...bootstrap(),
      'clusters/prod/apps.yaml': flux('apps', './children', { patches: [{ target, patch: addDecryption }] }),
      'children/db.yaml': flux('db', './apps/db', {}, { labels }),
      ...db,
    });

  test.each([
    ['defaults notin (off)', undefined, 'flux'],
    ['defaults notin (off, no)', { defaults: 'no' }, 'missing'],
    ['defaults!=off', undefined, 'flux'],
    ['defaults != off', { defaults: 'off' }, 'missing'],
    ['tier in (a,b),!skip', { tier: 'b' }, 'flux'],
    ['tier=a,team', { tier: 'a' }, 'missing'],
  ])('the selector %s on %j gives %s', (labelSelector, labels, decryption) => {
    const { fates } = family({ kind: 'Kustomization', labelSelector }, labels);
    expect(fates('apps/db/secret.yaml')).toEqual([`clusters/prod db shop/db ${decryption}`]);
  });

  test('keeps the chain, and the place inside the inline patch', () => {
    const { applier, quote } = family({ kind: 'Kustomization' });
    expect(chainOf(applier('db')).map(({ name }) => name)).toEqual(['flux-system', 'apps', 'db']);
    const { value, trail } = applier('db').object;
    expect(quote(originAt(value, 'spec', 'decryption', 'provider'))).toBe('clusters/prod/apps.yaml: sops');
    expect(quote(originAt(value, 'spec', 'path'))).toBe('children/db.yaml: ./apps/db');
    expect(trail).toMatchObject([{ kind: 'patch', wrote: [['spec', 'decryption', 'provider']] }]);
  });

  test.each(['\n', '\r\n'])('finds the place in a patch inside a patch, with %j', (newline) => {
    const inner = { target: { kind: 'Secret' }, patch: '- op: add\n  path: /stringData/user\n  value: admin\n' };
    const patch = toText({ kind: 'Kustomization', metadata: { name: '_' }, spec: { patches: [inner] } });
    const parent = flux('apps', './children', { patches: [{ target: { kind: 'Kustomization' }, patch }] });
    const { placements, quote } = graphOf({
      'clusters/prod/apps.yaml': toText(parent).replaceAll('\n', newline),
      'children/db.yaml': flux('db', './apps/db'),
      ...db,
    });
    const [{ object }] = placements('apps/db/secret.yaml');
    expect(quote(originAt(object.value, 'stringData', 'user'))).toBe('clusters/prod/apps.yaml: admin');
  });

  test('is not inherited without a patch', () => {
    const { fates } = withApp({}, bootstrap('prod', { spec: DECRYPTION }));
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db missing']);
  });

  test('a root gets its own patches', () => {
    const patches = [{ target: { kind: 'Kustomization' }, patch: addDecryption }];
    const { fates } = graphOf({
      ...bootstrap('prod', { kustomization: { patches } }),
      'clusters/prod/s.yaml': secret('s'),
    });
    expect(fates('clusters/prod/s.yaml')).toEqual(['clusters/prod flux-system ?/s flux']);
  });

  test('fragments are completed by patches, and are no appliers themselves', () => {
    const { fates, graph } = graphOf({
      ...bootstrap(),
      'clusters/prod/apps.yaml': flux('apps', './children'),
      'children/kustomization.yaml': {
        resources: ['db.yaml'],
        patches: [{ path: 'defaults.yaml', target: { kind: 'Kustomization' } }],
      },
      'children/db.yaml': flux('db', './apps/db', { sourceRef: undefined }),
      'children/defaults.yaml': flux('defaults', undefined, DECRYPTION),
      'unused/fragment.yaml': flux('db', './apps/db', { sourceRef: undefined }),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db flux']);
    expect(graph.appliers.map(({ name }) => name)).toEqual(['flux-system', 'apps', 'db']);
  });

  test('a child that is met before its parent is no root', () => {
    const patches = [{ target: { kind: 'Kustomization' }, patch: addDecryption }];
    const { fates } = graphOf({
      'a/db.yaml': flux('db', './apps/db'),
      'z/y/all.yaml': flux('all', './a', { patches }),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['z/y db shop/db flux']);
  });

  test('a root may be an item of a List', () => {
    const inList = (items) => ({ apiVersion: 'v1', kind: 'List', items });
    const { fates } = graphOf({
      'clusters/prod/sync.yaml': inList(bootstrap()['clusters/prod/flux-system/gotk-sync.yaml']),
      'clusters/prod/db.yaml': inList([flux('db', './apps/db', DECRYPTION)]),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db flux']);
  });

  test('is unknown below a parent whose path holds a variable', () => {
    const patches = [{ target: { kind: 'Kustomization' }, patch: addDecryption }];
    const { placements, reasons } = graphOf({
      ...bootstrap(),
      'clusters/prod/apps.yaml': flux('apps', './children/${ENV}', { patches }),
      'children/prod/db.yaml': flux('db', './apps/db'),
      ...db,
    });
    expect(placements('apps/db/secret.yaml')).toMatchObject([{ decryption: 'unknown' }]);
    expect(reasons()).toEqual(['unresolved-variable']);
  });

  test('a provider needs no secretRef, and an object can opt out', () => {
    const annotations = { 'kustomize.toolkit.fluxcd.io/decrypt': 'disabled' };
    const { placements } = withApp(DECRYPTION, { 'apps/db/secret.yaml': [secret('a'), secret('b', { annotations })] });
    expect(placements('apps/db/secret.yaml')).toMatchObject([
      { document: 0, decryption: 'flux', encrypted: true },
      { document: 1, decryption: 'disabled' },
    ]);
  });
});

describe('sources', () => {
  const from = (name, kind = 'GitRepository') => ({ sourceRef: { kind, name } });
  const own = 'https://git.example.org/platform/fleet';

  test.each([
    ['another repository', 'https://git.example.org/vendor/tool', {}, 'foreign'],
    ['this repository by another protocol', own, {}, 'local'],
    ['another branch', own, { ref: { branch: 'tenant' } }, 'unknown'],
  ])('%s', (_, url, spec, kind) => {
    const { applier, placements } = withApp(from('other'), {
      'clusters/prod/other.yaml': gitRepository('other', url, spec),
    });
    expect(applier('db').source.kind).toBe(kind);
    expect(placements('apps/db/secret.yaml')).toHaveLength(kind === 'local' ? 1 : 0);
  });

  test.each([
    ['./deploy', 'unknown'],
    ['./', 'unknown'],
    ['./not/here', 'unknown'],
    ['./apps/db', 'local'],
  ])('an undeclared source with the path %s is %s', (path, kind) => {
    const { applier } = graphOf({ 'ks/a.yaml': flux('a', path, from('other')), 'deploy/s.yaml': secret('s'), ...db });
    expect(applier('a').source.kind).toBe(kind);
  });

  test('one path that fits is no proof, where the repository is known under another name', () => {
    const { applier } = graphOf({
      'ks/sync.yaml': flux('flux-system', './ks'),
      'ks/a.yaml': flux('a', './apps/db', from('other')),
      ...db,
    });
    expect(applier('a').source.kind).toBe('unknown');
  });

  test("git's remotes decide where there is no bootstrap", () => {
    const contents = { 'ks/a.yaml': [flux('a', './apps/db', from('fleet')), gitRepository('fleet', own)], ...db };
    const kindWith = (url) =>
      graphOf({ ...contents, '.git/config': `[remote "origin"]\n\turl = ${url}\n` }).applier('a').source.kind;
    expect(kindWith('git@git.example.org:Platform/fleet.git')).toBe('local');
    expect(kindWith('git@git.example.org:platform/other.git')).toBe('foreign');
    expect(kindWith('/srv/mirror')).toBe('unknown');
  });

  test('an OCI artifact is local only when it applies itself, even from a subfolder', () => {
    const oci = from('flux-system', 'OCIRepository');
    const { fates } = graphOf({
      'k8s/clusters/prod/all.yaml': [flux('flux-system', './clusters/prod', oci), flux('db', './db', oci)],
      'k8s/db/secret.yaml': secret('db'),
    });
    expect(fates('k8s/db/secret.yaml')).toEqual(['k8s/clusters/prod db ?/db missing']);
    expect(withApp(from('bundle', 'OCIRepository')).reasons()).toEqual(['unknown-source']);
  });

  test("the Flux Operator's sync is a root", () => {
    const spec = { sync: { kind: 'GitRepository', url: own, path: 'flux/main' } };
    const { fates, applier } = graphOf({
      'setup/instance.yaml': manifest('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { spec }),
      'flux/main/nested/db.yaml': flux('db', './apps/db', DECRYPTION),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['flux/main db shop/db flux']);
    expect(applier('flux-system')).toMatchObject({ implied: true, decrypts: undefined });
  });

  test('ignored folders start nothing', () => {
    const contents = {
      'archive/db.yaml': flux('db', './gone/db'),
      'archive/x/kustomization.yaml': { resources: ['no'] },
    };
    expect(graphOf(contents).reasons()).toEqual(['missing', 'missing']);
    expect(graphOf(contents, { isIgnored: (path) => path.startsWith('/repo/archive/') }).graph.appliers).toEqual([]);
  });
});

describe('the build', () => {
  test("a base reaches several clusters, and Flux's settings replace the file's", () => {
    const { fates } = graphOf({
      ...bootstrap('prod'),
      ...bootstrap('test'),
      'clusters/prod/db.yaml': flux('db', './apps/db', { targetNamespace: 'live', namePrefix: 'p-' }),
      'clusters/test/db.yaml': flux('db', './apps/db', DECRYPTION),
      'apps/db/kustomization.yaml': { resources: ['secret.yaml'], namespace: 'base', namePrefix: 'b-' },
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual([
      'clusters/prod db live/p-db missing',
      'clusters/test db base/b-db flux',
    ]);
  });

  test('follows components of both sorts', () => {
    const component = (name) => ({
      [`parts/${name}/kustomization.yaml`]: { kind: 'Component', resources: ['s.yaml'] },
      [`parts/${name}/s.yaml`]: secret(name),
    });
    const { fates } = withApp(
      { components: ['../../parts/b'], targetNamespace: 'shop' },
      { 'apps/db/kustomization.yaml': { components: ['../../parts/a'] }, ...component('a'), ...component('b') },
    );
    expect([...fates('parts/a/s.yaml'), ...fates('parts/b/s.yaml')]).toEqual([
      'clusters/prod db shop/a missing',
      'clusters/prod db shop/b missing',
    ]);
  });

  test('decrypts the files that Flux does, and no others', () => {
    const envelope = `{\n"data": "${CIPHERTEXT}",\n"sops": {"mac": "${CIPHERTEXT}"}}`;
    const env = `TOKEN=${CIPHERTEXT}\nsops_mac=${CIPHERTEXT}\n`;
    const { placements } = withApp(DECRYPTION, {
      'apps/db/kustomization.yaml': {
        resources: ['clear.yaml'],
        bases: ['old'],
        secretGenerator: [{ name: 'values', files: ['values.yaml=v.enc'], envs: ['a.env'] }],
        configMapGenerator: [{ name: 'settings', files: ['c.enc'] }],
        patches: [{ path: 'patch.yaml' }],
      },
      'apps/db/clear.yaml': manifest('v1', 'Secret', 'db'),
      'apps/db/patch.yaml': secret('db'),
      'apps/db/v.enc': envelope,
      'apps/db/c.enc': envelope.replaceAll(' ', ''),
      'apps/db/a.env': env,
      'apps/db/old/kustomization.yaml': { secretGenerator: [{ name: 'old', envs: ['b.env'] }] },
      'apps/db/old/b.env': env,
    });
    const only = (name) => placements(`apps/db/${name}`)[0];
    expect(only('v.enc')).toMatchObject({ role: 'secret-input', name: 'values', hashSuffix: true, decryption: 'flux' });
    expect(only('v.enc').input).toMatchObject({ keys: ['values.yaml'], marker: 'json' });
    expect(only('a.env').input).toMatchObject({ keys: ['TOKEN'], marker: 'dotenv' });
    expect(only('c.enc')).toMatchObject({ encrypted: true, decryption: 'not-covered', input: { marker: undefined } });
    expect(only('old/b.env').decryption).toBe('not-covered');
    expect(only('patch.yaml')).toMatchObject({ role: 'patch', name: 'db', encrypted: true, decryption: 'flux' });
    expect(only('clear.yaml').object.trail).toMatchObject([{ wrote: [['stringData', 'password']] }]);
  });

  test('scans a folder with no kustomization file', () => {
    const more = {
      'apps/db/values.yaml': 'replicas: 2\n',
      'apps/db/.sops.yaml': 'creation_rules: []\n',
      'apps/db/s.json': JSON.stringify(secret('json')),
      'apps/db/sub/kustomization.yaml': { resources: [] },
      'apps/db/sub/unlisted.yaml': secret('unlisted'),
    };
    const strays = (extra) =>
      withApp({}, { ...more, ...extra })
        .applier('db')
        .problems.map(({ file }) => file.slice(14));
    expect(
      withApp({}, more)
        .applier('db')
        .objects.map(({ name }) => name),
    ).toEqual(['db']);
    expect(strays({})).toEqual(['values.yaml']);
    expect(strays({ 'apps/.sourceignore': 'values.yaml\n' })).toEqual(['.sops.yaml']);
    const ignore = '/*\n!/clusters\n!/apps/db/values.yaml\n';
    expect(strays(bootstrap('prod', { source: { ignore } }))).toEqual(['values.yaml']);
  });

  test('objects under kubeConfig land in another cluster', () => {
    const { applier } = withApp({ kubeConfig: { secretRef: { name: 'edge' } } });
    expect(applier('db').cluster.name).toBe('clusters/prod');
    expect(applier('db').destination.name).toBe('clusters/prod > flux-system/edge');
  });

  test('Kustomizations that apply each other end', () => {
    const { graph } = graphOf({
      'a/k.yaml': flux('a', './b', { namePrefix: 'x' }),
      'b/k.yaml': flux('b', './a', { namePrefix: 'y' }),
    });
    expect(graph.appliers).toHaveLength(2);
  });
});

describe('variables', () => {
  const settings = manifest('v1', 'ConfigMap', 'settings', {
    namespace: 'flux-system',
    data: { NS: 'shop', APP: 'x' },
  });
  const substituteFrom = [{ kind: 'ConfigMap', name: 'settings' }];
  const named = (name, postBuild, more = {}) =>
    withApp({ postBuild }, { 'apps/db/secret.yaml': secret(name, { namespace: '${NS}' }), ...more });

  test('come from a ConfigMap that a later Kustomization applies, and inline ones win', () => {
    const more = { 'clusters/prod/z.yaml': flux('z', './settings'), 'settings/map.yaml': settings };
    const { fates } = named('${APP}-${TIER:=web}', { substituteFrom, substitute: { APP: 'db' } }, more);
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db-web missing']);
  });

  test('a default does not count when a source is not visible, and only that field is unknown', () => {
    const { fates, graph, quote } = named('${APP:=db}', { substituteFrom, substitute: { NS: 'shop' } });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/? missing']);
    expect(graph.unknownsOf('/repo/apps/db/secret.yaml').map(({ origin }) => quote(origin))).toEqual([
      'apps/db/secret.yaml: ${APP:=db}',
    ]);
  });

  test("an encrypted Secret's keys are defined, with values that are not known", () => {
    const more = { 'clusters/prod/vars.yaml': secret('vars', { namespace: 'flux-system' }) };
    const { variables } = named('db', { substituteFrom: [{ kind: 'Secret', name: 'vars' }] }, more).applier('db');
    expect(variables).toMatchObject({ active: true, complete: true });
    expect(variables.values.get('password')).toMatchObject({ text: undefined });
  });

  test('a default can hold a variable', () => {
    const { fates } = named('${OWNER:=${APP}}-${APP:=${NS}}', { substitute: { APP: 'db', NS: 'shop' } });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db-db missing']);
  });

  test('a child does not settle what its parent left open', () => {
    const { fates } = graphOf({
      'clusters/prod/all.yaml': flux('all', './children', { postBuild: { substituteFrom } }),
      'children/db.yaml': flux('db', './apps/db', {
        targetNamespace: '${NS:=a}',
        postBuild: { substitute: { B: 'b' } },
      }),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db ?/db missing']);
  });

  test("a parent resolves its child's path", () => {
    const { fates } = graphOf({
      'clusters/prod/all.yaml': flux('all', './children', { postBuild: { substitute: { APP: 'db' } } }),
      'children/app.yaml': flux('${APP}', './apps/${APP}'),
      ...db,
    });
    expect(fates('apps/db/secret.yaml')).toEqual(['clusters/prod db shop/db missing']);
  });
});

test("replacements hide only what they write, in a child's objects too", () => {
  const targets = [{ select: { kind: 'Kustomization' }, fieldPaths: ['spec.targetNamespace'] }];
  const { fates, applier } = graphOf({
    'children/kustomization.yaml': {
      resources: ['db.yaml'],
      replacements: [{ source: { kind: 'Namespace' }, targets }],
    },
    'children/db.yaml': flux('db', './apps/db', DECRYPTION),
    ...db,
  });
  expect(fates('apps/db/secret.yaml')).toEqual(['children db ?/db flux']);
  expect(doubtAbout(applier('db').object, 'spec', 'serviceAccountName')).toBeUndefined();
});
