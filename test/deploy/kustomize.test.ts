import { describe, expect, test } from 'vitest';
import { textAt } from '../../server/src/document';
import { SummaryCache } from '../../server/src/deploy/summary';
import { listAt, originAt } from '../../server/src/kubernetes';
import { bootstrap, flux, graphOf, manifest, secret, toText, graphOfFiles } from './support';

const app = (kustomization, more = {}) =>
  graphOf({
    'app/kustomization.yaml': { resources: ['s.yaml'], ...kustomization },
    'app/s.yaml': secret('s'),
    ...more,
  });

describe('what cannot be known', () => {
  test('a remote base is not missing, and leaves its neighbours certain', () => {
    const { fates, reasons, applier } = app({
      resources: ['https://example.org/base', 'github.com/a/b?ref=v1', 's.yaml'],
    });
    expect(fates('app/s.yaml')).toEqual(['- app ?/s unknown']);
    expect(reasons()).toEqual(['remote-base', 'remote-base']);
    expect(applier('app').problems).toEqual([]);
  });

  test.each([
    ['a remote component', { components: ['https://example.org/part'] }, undefined, undefined],
    ['a Helm chart', { helmCharts: [{ name: 'x' }] }, 's', 'shop'],
    ['a plugin', { transformers: ['kind: Mystery\nmetadata: {name: x}\n'] }, undefined, undefined],
    ['a prefix transformer', { transformers: ['kind: PrefixTransformer\nmetadata: {name: x}\n'] }, undefined, 'shop'],
    ['a broken patch of another kind', { patches: [{ patch: 'a: [', target: { kind: 'Role' } }] }, 's', 'shop'],
  ])('%s', (_, fields, name, namespace) => {
    const { placements, reasons } = app({ namespace: 'shop', ...fields });
    expect(placements('app/s.yaml')).toMatchObject([{ name, namespace }]);
    expect(reasons()).toHaveLength(1);
  });

  test('a cycle ends', () => {
    const { reasons, placements } = app(
      { resources: ['s.yaml', '../b'] },
      { 'b/kustomization.yaml': { resources: ['../app'] } },
    );
    expect(reasons()).toEqual(['cycle']);
    expect(placements('app/s.yaml')).toHaveLength(1);
  });

  test.each(['resources', 'components'])('%s that double at each level are cut off', (field) => {
    const contents = { 'l40/kustomization.yaml': { resources: ['s.yaml'] }, 'l40/s.yaml': secret('s') };
    for (let at = 0; at < 40; at++)
      contents[`l${at}/kustomization.yaml`] = { [field]: [`../l${at + 1}`, `../l${at + 1}`] };
    expect(graphOf(contents).reasons()).toContain('limit');
  });

  test('Helm templates and files that nothing reaches have no place', () => {
    const { graph } = graphOf({
      'chart/Chart.yaml': 'name: x\n',
      'chart/templates/ks.yaml': flux('x', './machines'),
      'machines/secret.yaml': secret('s'),
    });
    expect(graph.appliers).toEqual([]);
  });
});

describe('the trail', () => {
  test('a target can name a variable that is only substituted later', () => {
    const patch = '- {op: add, path: /type, value: Opaque}';
    const { placements } = app(
      { patches: [{ patch, target: { name: '\\${APP}' } }] },
      { 'app/s.yaml': secret('${APP}') },
    );
    expect(placements('app/s.yaml')[0].object).toMatchObject({ trail: [{ wrote: [['type']] }], doubts: [] });
  });

  test('a merge generator drops the SOPS metadata', () => {
    const { placements, quote } = app({ secretGenerator: [{ name: 's', behavior: 'merge', literals: ['a=b'] }] });
    const [step] = placements('app/s.yaml')[0].object.trail;
    expect(step).toMatchObject({
      kind: 'generator-merge',
      wrote: [['data', 'a']],
      removed: [['stringData'], ['sops']],
    });
    expect(quote(step.origin)).toBe('app/kustomization.yaml: merge');
  });

  test("a SealedSecret's outer identity moves, and its template's does not", () => {
    const spec = { template: { metadata: { name: 'db', namespace: 'old' } } };
    const sealed = manifest('bitnami.com/v1alpha1', 'SealedSecret', 'db', { namespace: 'old', spec });
    const { placements, quote } = app({ namespace: 'shop', nameSuffix: 'v2' }, { 'app/s.yaml': sealed });
    const [{ name, namespace, object }] = placements('app/s.yaml');
    expect([name, namespace, textAt(object.value, 'spec', 'template', 'metadata', 'namespace')]).toEqual([
      'dbv2',
      'shop',
      'old',
    ]);
    expect(object.trail.map(({ origin }) => quote(origin))).toEqual([
      'app/kustomization.yaml: shop',
      'app/kustomization.yaml: v2',
    ]);
  });

  test("the controller's arguments and environment keep their origins", () => {
    const controller = (container) =>
      manifest('apps/v1', 'Deployment', 'kustomize-controller', {
        spec: { template: { spec: { containers: [{ name: 'manager', ...container }] } } },
      });
    const patch = '- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --sops-age-secret=key\n';
    const { applier, quote } = app(
      { patches: [{ path: 'env.yaml' }, { patch, target: { name: '(kustomize|helm)-controller' } }] },
      {
        'app/s.yaml': controller({ args: ['--watch'], env: [{ name: 'A' }] }),
        'app/env.yaml': controller({ env: [{ name: 'SOPS_AGE_KEY' }] }),
      },
    );
    const [container] = listAt(applier('app').objects[0].value, 'spec', 'template', 'spec', 'containers');
    expect(listAt(container, 'args').map(({ span }) => quote(span))).toEqual([
      'app/s.yaml: --watch',
      'app/kustomization.yaml: --sops-age-secret=key',
    ]);
    expect(listAt(container, 'env').map((one) => quote(originAt(one, 'name')))).toEqual([
      'app/env.yaml: SOPS_AGE_KEY',
      'app/s.yaml: A',
    ]);
  });
});

describe('Argo CD', () => {
  const repoURL = 'https://git.example.org/platform/fleet';
  const spec = (path, name) => ({ source: { repoURL, path }, destination: { name, namespace: 'shop' } });

  test('an Application gives the destination, and ksops decrypts', () => {
    const contents = {
      'argo/db.yaml': manifest('argoproj.io/v1alpha1', 'Application', 'db', { spec: spec('apps/db', 'edge') }),
      'apps/db/kustomization.yaml': { generators: ['generator.yaml'] },
      'apps/db/generator.yaml': manifest('viaduct.ai/v1', 'ksops', 'g', { files: ['s.yaml'] }),
      'apps/db/s.yaml': [secret('a'), secret('b', { namespace: 'own' })],
    };
    expect(graphOf(contents).fates('apps/db/s.yaml')).toEqual(['edge db shop/a ksops', 'edge db own/b ksops']);
    expect(graphOf(contents, { remotes: [`${repoURL}-2`] }).reasons()).toEqual(['foreign-source']);
  });

  test('an ApplicationSet makes one for each folder', () => {
    const generators = [{ git: { repoURL, directories: [{ path: 'apps/*' }, { path: 'apps/old', exclude: true }] } }];
    const template = { metadata: { name: '{{ path.basename }}' }, spec: spec('{{path}}', 'in-cluster') };
    const { fates } = graphOf({
      'argo/set.yaml': manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'all', { spec: { generators, template } }),
      'apps/db/s.yaml': secret('s'),
      'apps/old/s.yaml': secret('s'),
    });
    expect([...fates('apps/db/s.yaml'), ...fates('apps/old/s.yaml')]).toEqual(['in-cluster db shop/s missing']);
  });

  test('a glob with many wildcards selects files and folders, and does not backtrack', () => {
    const [glob, near, hit] = [`${'*a'.repeat(20)}*b*`, 'a'.repeat(100), `${'a'.repeat(20)}b`];
    const generators = [{ git: { repoURL, directories: [{ path: `apps/${glob}` }] } }];
    const { source, destination } = spec('{{path}}', 'in-cluster');
    const template = {
      metadata: { name: 'db' },
      spec: { source: { ...source, directory: { include: glob } }, destination },
    };
    const paths = [hit, near].flatMap((folder) => [hit, near].map((file) => `apps/${folder}/${file}.yaml`));
    const { fates } = graphOf({
      'argo/set.yaml': manifest('argoproj.io/v1alpha1', 'ApplicationSet', 'all', { spec: { generators, template } }),
      ...Object.fromEntries(paths.map((path) => [path, secret('s')])),
    });
    expect(paths.map((path) => fates(path).length)).toEqual([1, 0, 0, 0]);
  });
});

describe('edits', () => {
  const service = (port) => manifest('v1', 'Service', 'web', { spec: { port } });
  const contents = {
    ...bootstrap(),
    'clusters/prod/a.yaml': flux('a', './a', { decryption: { provider: 'sops', secretRef: { name: 'key' } } }),
    'clusters/prod/b.yaml': flux('b', './b'),
    'a/s.yaml': secret('a'),
    'a/service.yaml': service(80),
    'a/neighbour.yaml': secret('neighbour'),
    'b/s.yaml': secret('b'),
    'README.md': 'Fleet',
    'b/key.yaml': secret('key', { namespace: 'flux-system' }),
  };

  test('a rebuild parses only what changed, and is needed only when a summary differs', () => {
    const cache = new SummaryCache();
    const { files, placements } = graphOf(contents, { cache });
    const edit = (path, content) => {
      files.setBuffer(`/repo/${path}`, { text: toText(content), encoding: 'utf-8' });
      return cache.refresh(files, `/repo/${path}`);
    };
    expect(edit('README.md', 'More')).toBe(false);
    expect(edit('a/new.yaml', service(80))).toBe(true);
    expect(edit('a/service.yaml', service(443))).toBe(false);
    expect(edit('a/s.yaml', `${toText(secret('a'))}# note\n`)).toBe(false);
    expect(edit('a/s.yaml', `# note\n${toText(secret('a'))}`)).toBe(true);
    expect(edit('a/s.yaml', secret('renamed'))).toBe(true);
    for (const changed of [undefined, ['/repo/a/s.yaml']]) {
      const graph = graphOfFiles(files, { cache, changed });
      expect(graph.placementsOf('/repo/a/s.yaml')[0].name).toBe('renamed');
      expect(graph.placementsOf('/repo/b/s.yaml')[0].object.value).toBe(placements('b/s.yaml')[0].object.value);
    }
  });

  test('a file that cannot matter has a place but no object', () => {
    expect(graphOf(contents).placements('a/service.yaml')).toMatchObject([{ role: 'resource', object: undefined }]);
  });

  test('a workload keeps its identity, and its other fields only once it refers to a secret or is patched', () => {
    const pod = (name, spec) => manifest('v1', 'Pod', name, { spec });
    const patch = '[{op: add, path: /spec/volumes/-, value: {name: b}}]';
    const { applier } = graphOf({
      'app/kustomization.yaml': {
        namespace: 'shop',
        resources: ['pods.yaml'],
        patches: [{ target: { name: 'patched' }, patch }],
      },
      'app/pods.yaml': [
        pod('plain', { volumes: [{ name: 'a' }] }),
        pod('user', { volumes: [{ secret: { secretName: 'db' } }] }),
        pod('patched', { volumes: [{ name: 'a' }] }),
      ],
    });
    const volumes = ({ value }) => listAt(value, 'spec', 'volumes').length;
    expect(applier('app').objects.map((one) => [one.namespace, one.name, volumes(one)])).toEqual([
      ['shop', 'plain', 0],
      ['shop', 'user', 1],
      ['shop', 'patched', 2],
    ]);
  });

  test('an edit to a secret affects what applies and patches it, and not its neighbours', () => {
    const kustomization = { resources: ['s.yaml', 'neighbour.yaml'], patches: [{ path: 'p.yaml' }] };
    const patch = manifest('v1', 'Secret', 'a', { labels: { tier: 'web' } });
    const { graph } = graphOf({ ...contents, 'a/kustomization.yaml': kustomization, 'a/p.yaml': patch });
    expect([...graph.affectedBy('/repo/a/s.yaml')].map((path) => path.slice('/repo/'.length)).sort()).toEqual([
      'a/kustomization.yaml',
      'a/p.yaml',
      'a/s.yaml',
      'clusters/prod/a.yaml',
      'clusters/prod/flux-system/gotk-sync.yaml',
    ]);
  });

  test('an edit affects its own applier and those below, or the cluster when others rely on it', () => {
    const { graph } = graphOf(contents);
    expect(graph.affectedBy('/repo/a/s.yaml')).toContain('/repo/clusters/prod/a.yaml');
    expect(graph.affectedBy('/repo/a/s.yaml')).not.toContain('/repo/b/s.yaml');
    expect(graph.affectedBy('/repo/clusters/prod/a.yaml')).toContain('/repo/a/s.yaml');
    expect(graph.affectedBy('/repo/b/key.yaml')).toContain('/repo/a/s.yaml');
  });
});
