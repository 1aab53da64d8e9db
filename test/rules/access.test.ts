import { describe, expect, it } from 'vitest';
import { scopesOf } from '../../server/src/analysis/access';
import { can } from '../../server/src/commands/access';
import {
  binding,
  cluster,
  controllerFlag,
  decryptsWith,
  documents,
  kustomization,
  overlay,
  RBAC,
  role,
  tenant,
} from '../support/access';
import { check, mark } from '../support/check';
import { myKey, newAgeKey, otherKey } from '../support/keys';
import { listOfObjects } from '../support/sealed';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const SETUP = 'clusters/prod/flux-system/kustomization.yaml';
const TO_VIEW = `${RBAC}/aggregate-to-view`;
const verdict = async ({ workspace }, as, verb, resource, namespace) =>
  (await can(workspace, ['/repo'], { as, verb, resource, namespace }, String)).verdict;

describe('rbac-aggregation-label', () => {
  const reader = role('reader', ['view'], 'get', 'configmaps');
  const rule = 'rbac-aggregation-label';

  it.each([
    ['an unquoted true', reader.replace('"true"', 'true'), /true$/m, rule],
    ['another case', reader.replace('"true"', '"True"'), '"True"', rule],
    ['an annotation', reader.replace('labels', 'annotations'), TO_VIEW, rule],
    ['an annotation beside labels', reader.replace('  labels', '  labels: { a: b }\n  annotations'), TO_VIEW, rule],
    ['a misspelt key', reader.replace('to-view', 'to-viewer'), `${TO_VIEW}er`, `${rule} warning`],
  ])('reports %s, and the fix makes the role count', async (_, text, needle, expected) => {
    const [{ fixed }] = await check({ 'role.yaml': mark(text, needle, expected) });
    expect(Object.values(fixed)[0].read('role.yaml')).toContain(`${TO_VIEW}: "true"`);
  });

  it('moves the comment of an annotation along with it', async () => {
    const text = reader.replace('labels', 'annotations').replace('"true"', '"true" # for viewers');
    const [{ fixed }] = await check({ 'role.yaml': mark(text, TO_VIEW, rule) });
    expect(fixed['Make it a label'].read('role.yaml')).toContain(`labels:\n    ${TO_VIEW}: "true" # for viewers\n`);
  });

  it('reports a namespaced Role', () =>
    check({ 'a.yaml': mark(reader.replace('ClusterRole', 'Role'), TO_VIEW, rule) }));

  it('leaves alone what is meant, mended by an overlay, or deleted by one', () =>
    check({
      'off.yaml': reader.replace('"true"', '"false"'),
      'own.yaml': role('own', ['audit', 'cluster-reader'], 'get', 'pods'),
      'mended/role.yaml': reader.replace('"true"', '"True"'),
      'mended/kustomization.yaml': overlay('role.yaml', `labels:\n  - pairs: { ${TO_VIEW}: "true" }\n`),
      'deleted/role.yaml': reader.replace('"true"', '"True"'),
      'deleted/kustomization.yaml': overlay(
        'role.yaml',
        `patches:\n  - patch: '{ $patch: delete, apiVersion: ${RBAC}/v1, kind: ClusterRole, metadata: { name: reader } }'\n`,
      ),
    }));
});

describe('rbac-aggregation-widens', () => {
  const rule = 'rbac-aggregation-widens';

  it.each([
    ['get', 'secrets', 'read Secrets'],
    ['list', '"*"', 'read Secrets'],
    ['get, delete', 'pods', 'delete pods'],
  ])('reports %s on %s', async (verbs, resources, words) => {
    const [{ message }] = await check({ 'a.yaml': mark(role('wide', ['view'], verbs, resources), TO_VIEW, rule) });
    expect(message).toContain(words);
  });

  it('follows aggregation through another role', () => {
    const selector = `aggregationRule:\n  clusterRoleSelectors: [{ matchLabels: { ${RBAC}/aggregate-to-team: "true" } }]\n`;
    return check({
      ...cluster(),
      'clusters/prod/team.yaml': role('team', ['view'], 'get', 'pods', '""', selector),
      'clusters/prod/wide.yaml': mark(role('wide', ['team'], 'get', 'secrets'), 'wide', rule),
    });
  });

  it('is silent on reads, on edit, on access reviews, and once a patch removes the label', () =>
    check({
      'a.yaml': documents(
        role('a', ['view'], 'get, list', 'configmaps'),
        role('b', ['edit'], '"*"', 'secrets'),
        role('c', ['view'], 'create', 'selfsubjectaccessreviews', 'authorization.k8s.io'),
      ),
      'patched/role.yaml': role('wide', ['view'], 'get', 'secrets'),
      'patched/kustomization.yaml': overlay(
        'role.yaml',
        'patches:\n  - target: { name: wide }\n    patch: "[{ op: remove, path: /metadata/labels }]"\n',
      ),
    }));
});

describe('rbac-tenant-too-broad', () => {
  const rule = 'rbac-tenant-too-broad';
  const marked = (text) => mark(text, /(?<=name: )(edit|admin|cluster-admin)$/m, rule);
  const fleet = (bindings) => ({
    ...cluster(),
    'clusters/prod/a.yaml': tenant('a'),
    'clusters/prod/rbac.yaml': bindings,
  });

  it("reports a tenant's account that is cluster-admin everywhere, and not in its own namespace", async () => {
    await check(fleet(marked(binding('a', undefined, 'cluster-admin', 'ServiceAccount a/a'))));
    await check(fleet(marked(binding('a', undefined, 'cluster-admin', 'Group system:serviceaccounts:a'))));
    await check(fleet(binding('a', 'a', 'cluster-admin', 'ServiceAccount a/a', 'User gotk:a:reconciler')));
  });

  it('offers both remedies when people write Flux objects through aggregation', async () => {
    const [{ fixed, message }] = await check(fleet(marked(binding('devs', 'a', 'edit', 'Group devs'))));
    expect(message).toMatch(/Group devs can write Flux objects in a, because flux-edit aggregates into edit/);

    const rebound = fixed["Bind the people to view, and the tenant's service account to admin"];
    expect(rebound.read('clusters/prod/rbac.yaml')).toContain('name: devs-view');
    expect(await verdict(rebound, 'group:devs', 'create', 'kustomizations', 'a')).toBe('no');
    expect(await verdict(rebound, 'group:devs', 'get', 'kustomizations', 'a')).toBe('yes');
    expect(await verdict(rebound, 'sa:a:a', 'create', 'kustomizations', 'a')).toBe('yes');

    const patched = fixed['Add a kustomize patch that removes the aggregation of flux-edit'];
    expect(patched.read(SETUP)).toContain('aggregate-to-edit: null');
    expect(patched.read(SETUP)).not.toContain('aggregate-to-admin');
    expect(await verdict(patched, 'group:devs', 'create', 'kustomizations', 'a')).toBe('no');
    expect(await verdict(patched, 'group:devs', 'create', 'deployments', 'a')).toBe('yes');
  });

  it('splits a binding that people share with the service account', async () => {
    const [{ fixed }] = await check(fleet(marked(binding('all', 'a', 'admin', 'Group devs', 'ServiceAccount a/a'))));
    expect(Object.keys(fixed)).toHaveLength(2);
    expect(await verdict(fixed['Bind the people to view'], 'sa:a:a', 'get', 'secrets', 'a')).toBe('yes');
    expect(await verdict(fixed['Bind the people to view'], 'group:devs', 'get', 'secrets', 'a')).toBe('no');
  });

  it('reports a binding of two clusters once, and patches both', async () => {
    const [{ fixes }] = await check({
      ...cluster('prod', controllerFlag('--concurrent=4')),
      ...cluster('test'),
      'clusters/prod/tenants.yaml': kustomization('tenants', 'flux-system', './tenants'),
      'clusters/test/tenants.yaml': kustomization('tenants', 'flux-system', './tenants'),
      'tenants/a.yaml': tenant('a'),
      'tenants/rbac.yaml': marked(binding('devs', 'a', 'edit', 'Group devs')),
    });
    expect(fixes[1].changes).toHaveLength(2);
  });

  it("is silent on Flux's roles, on the recommended bindings and in a single-tenant cluster", async () => {
    await check(
      fleet(documents(binding('d', 'a', 'view', 'Group devs'), binding('s', 'a', 'admin', 'ServiceAccount a/a'))),
    );
    await check({
      ...cluster('prod', controllerFlag('--sops-age-secret=sops-age')),
      'clusters/prod/rbac.yaml': documents(
        binding('devs', 'a', 'edit', 'Group devs'),
        binding('a', undefined, 'cluster-admin', 'ServiceAccount a/a'),
        kustomization('a', 'a', './a', '  serviceAccountName: a\n'),
        kustomization('b', 'b', './a'),
      ),
      'a/kustomization.yaml': overlay(''),
    });
  });
});

describe('flux-global-key-multi-tenant', () => {
  const files = cluster('prod', controllerFlag('--sops-age-secret=sops-age'));
  const marked = {
    ...files,
    [SETUP]: mark(files[SETUP], '--sops-age-secret=sops-age', 'flux-global-key-multi-tenant'),
  };

  it('reports the flag where the patch sets it', () => check({ ...marked, 'clusters/prod/a.yaml': tenant('a') }));

  it('knows tenants by their service accounts too', () =>
    check({
      ...marked,
      'clusters/prod/a.yaml': documents(
        ...['a', 'b'].map((name) => kustomization(name, name, './a', `  serviceAccountName: ${name}\n`)),
      ),
      'a/kustomization.yaml': overlay(''),
    }));

  it.each(['SOPS_AGE_SSH_PRIVATE_KEY_FILE', 'FLUX_SOPS_AGE_KEY'])('takes %s for such a key', (name) => {
    const patches = `  - target: { name: kustomize-controller }\n    patch: "[{ op: add, path: /spec/template/spec/containers/0/env, value: [{ name: ${name} }] }]"\n`;
    for (const components of [{}, { 'clusters/prod/flux-system/gotk-components.yaml': '' }]) {
      const { workspace } = testWorkspace({ ...cluster('prod', patches), ...components });
      expect(scopesOf(workspace.repositoryAt('/repo')).using(`/repo/${SETUP}`)[0].controller.globalKey.name).toBe(name);
    }
  });

  it('reads the patch of a controller that is not in the repository yet', () =>
    check({
      ...marked,
      'clusters/prod/flux-system/gotk-components.yaml': '# Written by bootstrap.\n',
      'clusters/prod/a.yaml': tenant('a'),
    }));
});

describe('flux-tenant-unconfined', () => {
  const rule = 'flux-tenant-unconfined';
  const fleet = (sync, patches) => ({
    ...cluster('prod', patches),
    'clusters/prod/a.yaml': tenant('a'),
    'clusters/prod/sync.yaml': sync,
    'a/kustomization.yaml': overlay(''),
  });
  const sync = kustomization('apps', 'a', './a');

  it("reports a missing service account, and names the tenant's", async () => {
    const [{ fixed }] = await check(fleet(mark(sync, 'apps', rule)));
    expect(Object.values(fixed)[0].read('clusters/prod/sync.yaml')).toContain('serviceAccountName: a');
  });

  it('offers no fix that would set the account on a List', async () => {
    const { findings } = await testWorkspace(fleet(listOfObjects(sync))).check('clusters/prod/sync.yaml');
    expect(findings).toMatchObject([{ rule, fixes: [] }]);
  });

  it("accepts a default account, or one from the parent's patch", async () => {
    await check(fleet(sync, controllerFlag('--default-service-account=default')));
    const patch =
      'patches:\n  - target: { name: apps }\n    patch: "[{ op: add, path: /spec/serviceAccountName, value: a }]"\n';
    await check({
      ...fleet(sync),
      'clusters/prod/kustomization.yaml': overlay('flux-system, a.yaml, sync.yaml', patch),
    });
  });

  it('reports a source in another namespace only under lockdown', async () => {
    const confined = `${sync}  serviceAccountName: a\n`;
    await check(fleet(confined));
    await check(fleet(confined, controllerFlag('--no-cross-namespace-refs=false')));
    await check(fleet(mark(confined, /flux-system(?= \})/, rule), controllerFlag('--no-cross-namespace-refs=true')));
  });
});

describe('secret-crosses-tenants', async () => {
  const rule = 'secret-crosses-tenants';
  const third = await newAgeKey();
  const sealedFor = (...keys) =>
    encrypted(secret('stringData:\n  password: hunter2\n'), { recipients: keys.map((key) => key.recipient) });
  const sync = (name, home, path = name) =>
    kustomization(
      name,
      home,
      `./${path}`,
      `  serviceAccountName: ${name}\n  targetNamespace: ${name}\n${decryptsWith('age')}`,
    );
  const fleet = { ...cluster(), 'clusters/prod/tenants.yaml': documents(tenant('a'), tenant('b')) };
  const byPlatform = (second) => documents(sync('a', 'flux-system'), sync('b', 'flux-system', second));
  const file = await sealedFor(myKey);
  const marked = mark(file, /Secret$/m, rule);

  it('reports one file, or a copy of it, in two tenants', async () => {
    await check({ ...fleet, 'clusters/prod/sync.yaml': byPlatform('a'), 'a/db.yaml': marked });
    await check({ ...fleet, 'clusters/prod/sync.yaml': byPlatform('b'), 'a/db.yaml': marked, 'b/db.yaml': marked });
  });

  it("reports a tenant's key that opens another tenant's file", async () => {
    const [{ message }] = await check({
      ...fleet,
      'clusters/prod/a.yaml': mark(sync('a', 'a'), /age$/m, rule),
      'clusters/prod/b.yaml': sync('b', 'b'),
      'a/db.yaml': await sealedFor(myKey, otherKey),
      'b/db.yaml': await sealedFor(myKey, otherKey, third),
    });
    expect(message).toMatch(/tenant a holds .* tenant b/);
  });

  it("is silent on the platform's key, in git or in its own namespace", async () => {
    const own = { 'a/db.yaml': await sealedFor(myKey, otherKey), 'b/db.yaml': await sealedFor(myKey, third) };
    await check({ ...fleet, ...own, 'clusters/prod/sync.yaml': documents(sync('a', 'a'), sync('b', 'b')) });
    await check({
      ...fleet,
      'clusters/prod/sync.yaml': byPlatform('b'),
      'a/db.yaml': file,
      'b/db.yaml': await sealedFor(myKey),
    });
  });
});
