// What working clusters really hold, and a rule once took for a fault.
import { describe, expect, test } from 'vitest';
import { encryptedSecret, flux, manifest, notChecked, texts, toText, WITH_KEY } from '../support/flux';
import { externalSecret, fetching, finds, inShop, isClean, pod, shop, sopsSecret } from '../support/references';
import { encrypted, testWorkspace } from '../support/workspace';

describe('in a working cluster', () => {
  const URL = 'https://example.org/dashboards/cluster.json';

  test.each([{ files: [URL] }, { files: [`main.json=${URL}`] }, { envs: [URL] }])(
    'a generator downloads %j',
    async (inputs) => {
      const kustomization = { resources: ['db.yaml'], configMapGenerator: [{ name: 'dashboards', ...inputs }] };
      const files = shop({ 'apps/kustomization.yaml': kustomization, 'apps/db.yaml': encryptedSecret });
      await isClean(files);
      expect(await notChecked(files, 'apps/kustomization.yaml')).toContain('nothing is downloaded');
    },
  );

  test.each([
    '# Encryption secret example (not for production).\n# encryptionSecret: q7Lm02xVb9TzR4kd81HsWc==',
    '# clientSecret: 00000000-0000-0000-0000-000000000000',
    '# runner-token: 1Password item runner, field token',
  ])('a comment says %s', (comment) => isClean({ 'web.yaml': `${toText(pod({}))}${comment}\n` }));

  test('but an example further up excuses nothing', () => {
    const text = `# An example.\n${toText(pod({}))}# encryptionSecret: q7Lm02xVb9TzR4kd81HsWc==\n`;
    return finds({ 'web.yaml': text }, 'secret-in-comment', [['web.yaml', /# encryption.*/]]);
  });

  test.each([
    { RESTIC_REPOSITORY: 's3:http://minio.storage.svc:9000/backups' },
    { SYNC_PERIOD: '12h', MAX_RECONCILES: '3' },
    { token: 'op://Automation/connect server/token' },
    { token: '/var/run/secrets/kubernetes.io/serviceaccount/token' },
    { CHANNELS: '<server-1>:<channel-1>,<server-2>:<channel-2>' },
    { config: '{"tlsClientConfig":{"insecure":false}}' },
    { API_TOKEN: 'local-dev-stub-token' },
  ])('a plain Secret holds %j', (stringData) => isClean({ 'db.yaml': inShop('v1', 'Secret', 'db', { stringData }) }));

  test.each(['$oidc.keycloak.clientSecret', '$sso-login:clientSecret', '$(params.CLIENT_SECRET)'])(
    'a password is given as %s',
    (value) => isClean({ 'web.yaml': pod({ env: [{ name: 'CLIENT_SECRET', value }] }) }),
  );

  test.each([
    ['ALLOWED_HOST_LIST="*"', 'warning'],
    ['API_TOKEN=q7Lm02xVb9TzR4kd', 'error'],
  ])('a line %s under a name that sounds secret is a %s', async (webhook, severity) => {
    const repo = testWorkspace({ 'db.yaml': toText(inShop('v1', 'Secret', 'db', { stringData: { webhook } })) });
    expect((await repo.check('db.yaml')).findings).toMatchObject([{ rule: 'secret-plaintext', severity }]);
  });

  test('an example that nothing applies need not be valid', () =>
    isClean({ 'pull-secret-example.yaml': inShop('v1', 'Secret', 'pull', { data: { user: 'your name' } }) }));

  test('ksops opens a manifest that is encrypted whole', async () => {
    const plain = toText(inShop('v1', 'Secret', 'db', { stringData: { password: 'tulip' } }));
    const files = { 'db.yaml': await encrypted(plain, { rule: 'encrypted_regex: .' }) };
    const generator = { apiVersion: 'viaduct.ai/v1', kind: 'ksops', metadata: { name: 'db' }, files: ['db.yaml'] };
    const built = texts({ 'kustomization.yaml': { generators: ['generator.yaml'] }, 'generator.yaml': generator });
    const rulesOn = async (all) => (await testWorkspace(all).check('db.yaml')).findings.map(({ rule }) => rule);
    expect(await rulesOn(files)).toEqual(['sops-identity-encrypted']);
    expect(await rulesOn({ ...files, ...built })).toEqual([]);
  });

  test("Flux's own CRD explains a variable", () => {
    const crd = manifest(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      'kustomizations.kustomize.toolkit.fluxcd.io',
      {
        spec: { description: 'Such as ${var:position}.' },
      },
    );
    return isClean(
      shop({ 'apps/crd.yaml': crd, 'apps/db.yaml': encryptedSecret }, { postBuild: { substitute: { A: 'a' } } }),
    );
  });

  test('Talos makes a Secret for its ServiceAccount', () =>
    isClean(
      shop({
        'apps/account.yaml': inShop('talos.dev/v1alpha1', 'ServiceAccount', 'runner', {
          spec: { roles: ['os:reader'] },
        }),
        'apps/fetched.yaml': externalSecret({ target: { name: 'runner-login' }, data: fetching('token') }, 'runner'),
        'apps/web.yaml': pod({}, { volumes: [{ name: 'talos', secret: { secretName: 'runner' } }] }),
      }),
    ));

  test('a label that is no text fails nothing under Flux, which drops it', async () => {
    const files = shop({ 'apps/db.yaml': encryptedSecret });
    const path = 'clusters/prod/apps.yaml';
    const labelled = {
      ...files,
      [path]: files[path].replace('metadata:\n', 'metadata:\n  labels: { shared: true }\n'),
    };
    const [{ message }] = await finds(labelled, 'schema-invalid warning', [[path, /(?<=shared: )true/]]);
    expect(message).toContain("Flux drops all of the object's labels");
  });

  test.each([
    ['sbox.yaml', 'prod.yaml', false],
    ['db.yaml', 'bd.yaml', true],
    ['db.yaml', 'db.sops.yaml', true],
    ['secret.yml', 'secrets.yaml', true],
  ])('for a missing %s, %s is suggested: %s', async (missing, other, isSuggested) => {
    const files = shop({
      'apps/kustomization.yaml': { resources: ['key.yaml', missing] },
      'apps/key.yaml': encryptedSecret,
      [`apps/${other}`]: pod({}),
    });
    const [{ message }] = (await testWorkspace(files).check('apps/kustomization.yaml')).findings;
    expect(message.includes(`Did you mean apps/${other}?`)).toBe(isSuggested);
  });

  test('a patch that fails in many namespaces is reported a few times', async () => {
    const teams = ['a', 'b', 'c', 'd', 'e'].map((name) => [
      `apps/${name}.yaml`,
      { ...flux(name, './none'), metadata: { name, namespace: name } },
    ]);
    const patch = toText({ ...flux('any', './none', WITH_KEY) });
    const files = shop({
      ...Object.fromEntries(teams),
      'apps/key.yaml': await sopsSecret('sops-age', { 'age.agekey': 'tulip' }),
      'apps/kustomization.yaml': {
        resources: ['key.yaml', ...teams.map(([path]) => path.slice('apps/'.length))],
        patches: [{ target: { kind: 'Kustomization' }, patch }],
      },
    });
    const { findings } = await testWorkspace(files).check('apps/kustomization.yaml');
    expect(findings.filter(({ rule }) => rule === 'secret-not-found')).toHaveLength(3);
  });

  test('an error counts apart from the warnings on its line', async () => {
    const overlays = ['a', 'b', 'c', 'd'].map((namespace) => [
      `${namespace}/kustomization.yaml`,
      { namespace, resources: ['../apps'] },
    ]);
    const files = shop({
      ...Object.fromEntries(overlays),
      'apps/kustomization.yaml': { resources: ['orders.yaml', 'web.yaml'] },
      'apps/orders.yaml': await sopsSecret('orders', { password: 'tulip' }),
      'apps/web.yaml': pod({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'orders', key: 'token' } } }] }),
    });
    const { findings } = await testWorkspace(files).check('apps/web.yaml');
    expect(findings.map(({ severity }) => severity).sort()).toEqual(['error', 'warning', 'warning', 'warning']);
  });
});
