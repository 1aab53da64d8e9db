// Flux's own steps, taken with the real programs: sops encrypts, kustomize builds, sops decrypts each object without
// its MAC, and an API server judges the result.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { clusterPrograms, startCluster } from '../../scripts/cluster.mjs';
import { keyloupe } from '../support/cli';
import { fleet, toText, WITH_KEY } from '../support/flux';
import { myKey, SECRET_RULE, sopsConfig } from '../support/keys';
import { realSops } from '../support/sops';
import { describeWith, runTool, scratchFolder } from '../support/tools';
import { secret, testWorkspace } from '../support/workspace';

const encrypt = (text, rule = SECRET_RULE) => realSops().encrypt('a.yaml', text, sopsConfig(rule)).stdout;
const objectsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());
const decryptObject = (object) => realSops().decrypt('built.json', JSON.stringify(object), ['--ignore-mac']);

function build(files) {
  const cwd = scratchFolder(files);
  const { status, stdout, stderr } = runTool('kustomize', ['build', 'apps'], { cwd });
  expect(status, stderr).toBe(0);
  return { cwd, stdout };
}

async function errorsIn(files, names) {
  const repo = testWorkspace(files);
  const all = await Promise.all(names.map((name) => repo.check(name)));
  return all.flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule));
}

describeWith(['sops', 'kustomize'], 'flux-breaks-ciphertext against kustomize and sops', () => {
  const operation = (one) => ({ patches: [{ target: { kind: 'Secret' }, patch: JSON.stringify([one]) }] });

  test.each([
    [true, { namespace: 'shop', namePrefix: 'a-', commonLabels: { a: 'b' }, commonAnnotations: { a: 'b' } }],
    [true, operation({ op: 'add', path: '/type', value: 'Opaque' })],
    [true, operation({ op: 'add', path: '/data/empty', value: '' })],
    [true, operation({ op: 'remove', path: '/data/user' })],
    [true, { patchesStrategicMerge: ['both.yaml'] }],
    [false, { patchesStrategicMerge: ['one.yaml'] }],
    [false, { patches: [{ path: 'clear.yaml' }] }],
    [false, operation({ op: 'copy', from: '/data/user', path: '/data/login' })],
    [false, { secretGenerator: [{ name: 'db', behavior: 'merge', literals: ['a=b'] }] }],
    [false, { commonAnnotations: { password: 'rotated' } }, 'encrypted_regex: ^password$'],
    [false, {}, 'encrypted_comment_regex: hide'],
    [false, {}, 'unencrypted_comment_regex: show'],
  ])('decrypts: %s, with %j %s', async (works, fields, rule = SECRET_RULE) => {
    const text = secret('data:\n  user: c2hvcA==\n  # hide\n  password: dHVsaXA=\n').replace(
      /^(api|kind|meta)/gm,
      '# show\n$&',
    );
    const files = fleet(WITH_KEY, {
      'apps/kustomization.yaml': { resources: ['db.yaml'], ...fields },
      'apps/db.yaml': encrypt(text, rule),
      'apps/both.yaml': fields.patchesStrategicMerge ? encrypt(text) : '',
      'apps/one.yaml': fields.patchesStrategicMerge ? encrypt(secret('data:\n  user: YQ==\n')) : '',
      'apps/clear.yaml': secret('data:\n  host: YQ==\n'),
    });
    const { status, stdout } = decryptObject(objectsOf(build(files).stdout)[0]);
    expect(status === 0 && !stdout.includes('ENC[')).toBe(works);
    expect(await errorsIn(files, ['apps/kustomization.yaml', 'apps/db.yaml'])).toEqual(
      works ? [] : ['flux-breaks-ciphertext'],
    );
  });
});

describeWith([...clusterPrograms, 'sops', 'kustomize'], 'Secrets against a real API server', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster?.stop());

  function apply(input) {
    const args = ['--kubeconfig', cluster.kubeconfig, 'apply', '--server-side', '--dry-run=server', '-f', '-'];
    return runTool('kubectl', args, { input, env: { HOME: scratchFolder() } });
  }
  const create = (text) =>
    cluster.request('POST', '/api/v1/namespaces/default/secrets?dryRun=All&fieldValidation=Strict', text);

  const GOOD = [
    'stringData:\n  password: tulip\n  port: "5432"\n  empty: ""\n',
    'immutable: true\ndata:\n  a.b_c-D: dHVsaXA=\n',
    'data:\n  wrapped: |\n    dHVs\n    aXA=\n',
    'type: kubernetes.io/tls\ndata:\n  tls.crt: YQ==\nstringData:\n  tls.key: a\n',
    'type: kubernetes.io/basic-auth\nstringData:\n  password: tulip\n',
    'type: kubernetes.io/ssh-auth\nstringData:\n  ssh-privatekey: a\n',
    'type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: \'{"auths": {}}\'\n',
    'type: kubernetes.io/dockercfg\ndata:\n  .dockercfg: e30=\n',
    'type: example.org/own\nstringData:\n  .hidden: a\n',
  ];
  const BAD = [
    'stringData:\n  port: 5432\n',
    'stringData:\n  flag: true\n',
    'stringData:\n  nested:\n    a: b\n',
    'stringData:\n  - a\n',
    'stringData:\n  a/b: c\n',
    'stringData:\n  ..a: c\n',
    'data:\n  password: not base64\n',
    'data:\n  password: dHVsaXA\n',
    'tpye: Opaque\nstringData:\n  a: b\n',
    'immutable: "true"\nstringData:\n  a: b\n',
    '  labels:\n    version: 1\nstringData:\n  a: b\n',
    '  nmespace: default\nstringData:\n  a: b\n',
    '  labels:\n    owner: platform team\nstringData:\n  a: b\n',
    'spec:\n  a: b\nstringData:\n  a: b\n',
    'type: kubernetes.io/tls\ndata:\n  tls.crt: YQ==\n',
    'type: kubernetes.io/basic-auth\nstringData:\n  user: a\n',
    'type: kubernetes.io/ssh-auth\nstringData:\n  ssh-privatekey: ""\n  a: b\n',
    'type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: tulip\n',
    'type: kubernetes.io/service-account-token\nstringData:\n  a: b\n',
  ].map((body) => secret(body));
  BAD.push(secret('stringData:\n  a: b\n', 'Not_A_Name'), secret('  namespace: Shop\nstringData:\n  a: b\n'));

  test.each([...GOOD.map((body) => [true, secret(body)]), ...BAD.map((text) => [false, text])])(
    'accepted: %s, %j',
    async (accepted, text) => {
      const encrypted = encrypt(text);
      const { status, body } = await create(realSops().decrypt('a.yaml', encrypted).stdout);
      expect(status === 201, body.message).toBe(accepted);
      for (const content of [text, encrypted])
        expect((await errorsIn({ 'a.yaml': content }, ['a.yaml'])).length === 0).toBe(accepted);
    },
  );

  test('a build that it refuses as it stands passes check -, and it accepts the redacted build', () => {
    const resources = Object.fromEntries(GOOD.map((body, at) => [`apps/${at}.yaml`, encrypt(secret(body, `s${at}`))]));
    const kustomization = { resources: GOOD.map((_, at) => `${at}.yaml`), namespace: 'default' };
    const { cwd, stdout: input } = build({ ...resources, 'apps/kustomization.yaml': toText(kustomization) });
    expect(apply(input).stderr).toContain('.sops: field not declared in schema');
    expect(keyloupe(cwd, ['check', '-', '--decrypt', '--max-warnings', '0'], { input })).toMatchObject({
      status: 0,
      stdout: '',
    });
    const applied = apply(keyloupe(cwd, ['redact'], { input }).stdout);
    expect([applied.status, applied.stdout.match(/serverside-applied/g)?.length]).toEqual([0, GOOD.length]);
  });

  test('it still refuses a redacted Secret that was encrypted with a number', () => {
    const input = encrypt(secret('stringData:\n  port: 5432\n'));
    expect(apply(keyloupe(scratchFolder(), ['redact'], { input }).stdout).stderr).toContain('expected string');
  });

  test('it accepts the decryption Secret, whose entry opens a file with sops', () => {
    const { stdout } = keyloupe(scratchFolder({ key: myKey.text }), ['keys', 'secret', 'key', '-n', 'default']);
    expect(apply(stdout).stdout).toContain('secret/sops-age serverside-applied');
    const sops = realSops({ env: { SOPS_AGE_KEY: atob(objectsOf(stdout)[0].data['identity.agekey']) } });
    expect(sops.decrypt('a.yaml', encrypt(secret(GOOD[0]))).stdout).toContain('tulip');
  });
});
