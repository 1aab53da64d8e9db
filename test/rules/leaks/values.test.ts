// Single values that must not be committed in clear.
import { describe, expect, it } from 'vitest';
import { sopsConfig } from '../../support/keys';
import { paas, secrets } from '../../support/paas';
import { listOfObjects, sealedSecret, sealedWorkspace } from '../../support/sealed';
import { encrypted, secret, testWorkspace } from '../../support/workspace';
import { base64, configMap, findingsIn, indented, PASSWORD, pod, release } from './support';

const plain = (value) => secret(`stringData:\n  password: ${value}\n`);
const sopsSecret = (field) => `apiVersion: isindir.github.com/v1alpha3
kind: SopsSecret
metadata: { name: shop }
spec:
  secretTemplates:
    - name: db
      stringData: { user: shop }
    - name: mail
      ${field}:
        password: ${PASSWORD}
`;

describe('every way to a Secret', () => {
  it.each([
    ['a.yaml', plain(PASSWORD), 6],
    ['a.YML', plain(PASSWORD), 6],
    ['a.yaml.orig', plain(PASSWORD), 6],
    ['a', JSON.stringify({ apiVersion: 'v1', kind: 'Secret', data: { token: base64(PASSWORD) } }), 1],
    ['list.yaml', listOfObjects(plain(PASSWORD)), 9],
    ['operator.yaml', sopsSecret('stringData'), 10],
    ['any-name.yaml', secret(`stringData:\n  licence: ${PASSWORD}\n`), 6],
    ['words.yaml', plain('willow-otter-lantern-creek'), 6],
    [
      'registry.yaml',
      secret(`stringData:\n  .dockerconfigjson: '{"auths":{"r":{"auth":"${base64(`bot:${PASSWORD}`)}"}}}'\n`),
      6,
    ],
    ['tag.yaml', plain('!tulip'), 6],
    ['anchor.yaml', plain('&tulip'), 6],
    ['comment.yaml', plain('#tulip'), 6],
    ['config.yaml', secret(`stringData:\n  app.ini: |\n    host = \${HOST}\n    password = ${PASSWORD}\n`), 6],
  ])('fails a check on %s', async (name, text, line) => {
    expect(await findingsIn({ [name]: text })).toContain(`${name}:${line} error secret-plaintext`);
  });

  it.each(['changeme', '<your password>', 'REPLACE_ME', '""', '${PASSWORD}', '"" # set later'])(
    'passes the placeholder %s, staged too',
    async (value) => expect(await findingsIn({ 'a.yaml': plain(value) }, { source: 'staged' })).toEqual([]),
  );

  it('counts a value for less in a file that calls itself an example', async () => {
    expect(await findingsIn({ 'a.example.yaml': plain('tulip'), 'sample-b.yaml': plain(PASSWORD) })).toEqual([
      'sample-b.yaml:6 warning secret-plaintext',
    ]);
  });

  it('takes no quotation or template for a Secret', async () => {
    const files = {
      'a.md': plain(PASSWORD),
      'a.yaml.j2': plain('{{ password }}'),
      'a.sh': `cat <<E\n${plain('$P')}E\n`,
    };
    expect(await findingsIn(files)).toEqual([]);
  });

  it('finds a value typed into a listed SealedSecret or Paas, and into one of another suffix', async () => {
    const typed = sealedSecret({ password: PASSWORD });
    const files = { 'a.yaml': listOfObjects(typed), 'b.yaml': listOfObjects(paas(secrets(PASSWORD))), 'c.YAML': typed };
    expect((await findingsIn(files)).map((line) => line.replace(/:\d+/, ''))).toEqual([
      'a.yaml error sealed-malformed',
      'b.yaml error paas-plaintext',
      'c.YAML error sealed-malformed',
    ]);
  });

  it("finds what a SopsSecret's selector passes over", async () => {
    const healthy = await encrypted(sopsSecret('stringData'));
    expect(await findingsIn({ 'a.yaml': healthy })).toEqual([]);
    const misspelt = healthy.replace(/stringData:\n +password: .*/, `stringdata:\n        password: ${PASSWORD}`);
    expect(await findingsIn({ 'a.yaml': misspelt })).toContain('a.yaml:10 error password-inline');
  });
});

describe('generator-plaintext', () => {
  const generator = (fields) => ({ 'kustomization.yaml': `secretGenerator:\n  - name: db\n${indented(fields, 4)}` });

  it('finds literals, variables and whole files', async () => {
    const files = {
      ...generator(
        `literals:\n  - "token=${PASSWORD}"\n  - passwd=tulip\nenvs: [in/vars]\nfiles: [password=in/pw.txt, in/app.toml]\n`,
      ),
      'in/vars': `# shop\r\nHOST=db\r\nAPI_KEY="${PASSWORD}"\r\n`,
      'in/pw.txt': `${PASSWORD}\n`,
      'in/app.toml': `[db]\nhost = "db"\npassword = "${PASSWORD}"\n`,
    };
    expect(await findingsIn(files)).toEqual([
      'in/app.toml:3 error generator-plaintext',
      'in/pw.txt:1 error generator-plaintext',
      'in/vars:3 error generator-plaintext',
      'kustomization.yaml:4 error generator-plaintext',
      'kustomization.yaml:5 warning generator-plaintext',
    ]);
  });

  it('passes settings, variables, encrypted inputs and files that no generator takes', async () => {
    const files = {
      ...generator(
        'literals: [host=db, colour=green, "passwd=${P}", token=changeme]\nenvs: [a.env, b.env]\nfiles: [app.toml]\n',
      ),
      'a.env': await encrypted(`PASSWORD=${PASSWORD}\n`, { name: 'a.env', rule: '' }),
      'b.env': 'LOG_LEVEL=debug\nDB_PASSWORD=\n',
      'app.toml': '[db]\nhost = "db"\npassword_file = "/run/password"\n',
      'other.env': 'PASSWORD=tulip\n',
    };
    expect(await findingsIn(files)).toEqual([]);
  });

  it("follows an edit to the kustomization into the input's findings", async () => {
    const repo = testWorkspace({ ...generator('envs: []\n'), 'a.env': `PASSWORD=${PASSWORD}\n` });
    expect(await findingsIn(repo)).toEqual([]);
    repo.type('kustomization.yaml', generator('envs: [a.env]\n')['kustomization.yaml']);
    expect(repo.workspace.repositoryAt('/repo').store.takeAffected()).toContain('/repo/a.env');
    expect(await findingsIn(repo)).toEqual(['a.env:1 error generator-plaintext']);
  });
});

describe('secret-in-comment', () => {
  const sealed = sealedSecret({});

  it.each([
    ['a SealedSecret', `# password: ${PASSWORD}\n${sealed}`],
    ['base64', `# token: ${base64(PASSWORD)}\n${sealed}`],
    ['a release', `# adminPassword: "${PASSWORD}"\n${release('')}`],
    ['a Secret that is all comment', `# password: ${PASSWORD}\n# apiVersion: v1\n# kind: Secret\n`],
  ])('finds one in %s', async (_, text) => {
    expect(await findingsIn({ 'a.yaml': text })).toEqual(['a.yaml:1 error secret-in-comment']);
  });

  it.each(['user: clerk@example.org', 'For example, the old login:'])('finds one below "%s"', async (above) => {
    const text = `# ${above}\n# password: ${PASSWORD}\n${sealed}`;
    expect(await findingsIn({ 'a.yaml': text })).toEqual(['a.yaml:2 error secret-in-comment']);
  });

  it('passes remarks and examples', async () => {
    const remarks = '# password: rotated every year\n# token: <from the portal>\n# see: https://example.org/a\n';
    expect(await findingsIn({ 'a.yaml': remarks + sealed, 'b.yaml': `# password: tulip\n${release('')}` })).toEqual([]);
  });

  it('stops sealing, which would leave it in a file that looks safe', async () => {
    const text = secret('  namespace: shop\nstringData:\n  # password: tulip\n  password: rose\n');
    await expect(sealedWorkspace({ 'a.yaml': text }).encrypt('a.yaml')).rejects.toThrow(/line 7 holds password/);
  });
});

describe('secret-in-annotation', () => {
  const annotated = (copy) =>
    secret(`  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '${JSON.stringify(copy)}'\n`);
  const copy = (kind, data) => ({ apiVersion: 'v1', kind, metadata: { name: 'db' }, data });

  it("finds a Secret's values there, and nothing in a copy without any", async () => {
    const files = {
      'a.yaml': annotated(copy('Secret', { password: base64('tulip') })),
      'b.yaml': annotated(copy('Secret', {})),
      'c.yaml': annotated(copy('ConfigMap', { colour: 'green' })),
    };
    expect(await findingsIn(files)).toEqual(['a.yaml:6 error secret-in-annotation']);
  });
});

describe('password-inline', () => {
  const application = (helm) =>
    `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: web }\nspec:\n  source:\n    helm:\n${indented(helm, 6)}`;

  it.each([
    ['a variable', pod(`env:\n  - name: SMTP_PASS\n    value: ${PASSWORD}\n`), 12],
    ['a URL', pod(`env:\n  - { name: DSN, value: "postgres://shop:${PASSWORD}@db/shop" }\n`), 11],
    ["a URL's query", pod(`env:\n  - { name: DB, value: "jdbc:postgresql://db/a?user=a&password=${PASSWORD}" }\n`), 11],
    ['an argument', pod(`args: [--verbose, --db-password=${PASSWORD}]\n`), 10],
    ['a token in a release', release(`values:\n  env:\n    API_TOKEN: ${PASSWORD}\n`), 8],
    ["an Application's text", application(`values: |\n  db:\n    password: ${PASSWORD}\n`), 9],
    ["an Application's parameter", application(`parameters:\n  - { name: db.password, value: ${PASSWORD} }\n`), 8],
    ['a file in a ConfigMap', configMap('app.ini', `[db]\nuser = shop\npassword = ${PASSWORD}\n`), 8],
    ['a List', listOfObjects(release(`values: { password: ${PASSWORD} }\n`)), 9],
  ])('finds %s', async (_, text, line) => {
    expect(await findingsIn({ 'a.yaml': text })).toEqual([`a.yaml:${line} error password-inline`]);
  });

  it('looks into a file that a ConfigMap is generated from', async () => {
    const files = {
      'kustomization.yaml': 'configMapGenerator:\n  - { name: a, files: [app.conf], envs: [a.env] }\n',
      'app.conf': `user = shop\npassword = ${PASSWORD}\n`,
      'a.env': 'PASSWORD_FILE=/run/password\n',
      'unused.conf': `password = ${PASSWORD}\n`,
    };
    expect(await findingsIn(files)).toEqual(['app.conf:2 error password-inline']);
  });

  it("looks into a kustomization's patches and a ConfigMap's literals", async () => {
    const patch = `patches:\n  - target: { kind: HelmRelease }\n    patch: |\n      - op: add\n        path: /spec/values/password\n        value: ${PASSWORD}\n`;
    const literals = `configMapGenerator:\n  - name: a\n    literals: [MODE=fast, DB_PASSWORD=${PASSWORD}]\n`;
    expect(await findingsIn({ 'kustomization.yaml': patch + literals })).toEqual([
      'kustomization.yaml:6 error password-inline',
      'kustomization.yaml:9 error password-inline',
    ]);
  });

  it('looks into a file of Helm values, and only warns of a plain word', async () => {
    expect(await findingsIn({ 'values-prod.yaml': `a: { password: ${PASSWORD} }\nb: { password: tulip }\n` })).toEqual([
      'values-prod.yaml:1 error password-inline',
      'values-prod.yaml:2 warning password-inline',
    ]);
  });

  it.each([
    'password: ${DB_PASSWORD}',
    'password: "{{ .Values.global.password }}"',
    'password: $__env{DB_PASSWORD}',
    'password: changeme',
    'password: /run/secrets/db',
    'password: $2y$10$Nq1Zr5m0Qf0sS1c2V3b4Nu',
    'passwordKey: Admin-Pass-2',
    'existingSecret: web-login-v2',
    'secret: wildcard-tls',
    'secretKeys: { password: db-login }',
    '{ existingSecret: db, password: tulip }',
    'tokenTtl: 24h',
    'RELAY_SECRET: s3-login/ACCESS_KEY',
    'url: postgres://shop:$(DB_PASSWORD)@db/shop',
    'image: ghcr.io/shop/web:1.2@sha256:0f3a9c',
    'script: "token=$(cat /run/token); password=os.getenv(NAME)"',
  ])('passes %s', async (values) => {
    expect(await findingsIn({ 'a.yaml': release(`values:\n  db:\n    ${values}\n`) })).toEqual([]);
  });
});

describe('a value that starts with a dollar', () => {
  const found = (value) => findingsIn({ 'a.yaml': plain(JSON.stringify(value)) });

  it.each(['$DB_PASSWORD_2024', '$password', '$oidc.auth0.clientSecret', '$k8s-oauth2:key', '$(params.a)', '$(cat a)'])(
    'is a reference: %s',
    async (value) => expect(await found(value)).toEqual([]),
  );

  it.each(['$ummer.Garden2024', '$ecr3tPa55', '$(x9#Lq!7z)'])('is a password: %s', async (value) =>
    expect(await found(value)).toEqual(['a.yaml:6 error secret-plaintext']),
  );
});

describe('secret-also-in-clear', async () => {
  const values = `stringData:\n  user: shopkeeper1\n  host: db-7.example.org\n  password: ${PASSWORD}\n  url: redis://:Sorrel-9921-fen@cache\n`;
  const files = { '.sops.yaml': sopsConfig(), 'z.sops.yaml': await encrypted(secret(values)) };

  it.each([
    ['notes.md', `Type\n\n\`${PASSWORD}\`.\n`, 3],
    ['run.py', `connect("shop", "${PASSWORD}")\n`, 1],
    ['header.txt', `X-Login: ${base64(PASSWORD)}\n`, 1],
    ['cache.sh', 'redis-cli -a Sorrel-9921-fen\n', 1],
  ])('finds it in %s, and only with a key', async (name, text, line) => {
    const found = await findingsIn({ ...files, [name]: text }, { keys: true });
    expect(found).toEqual([`${name}:${line} error secret-also-in-clear`]);
    expect(await findingsIn({ ...files, [name]: text })).toEqual([]);
  });

  it('passes users, hosts and longer words', async () => {
    const notes = `shopkeeper1 at db-7.example.org, with x${PASSWORD} or ${PASSWORD}2\n`;
    expect(await findingsIn({ ...files, 'notes.md': notes }, { keys: true })).toEqual([]);
  });

  it('forgets a password that was changed, and all of them when the keys are locked', async () => {
    const repo = testWorkspace({ ...files, 'a.md': PASSWORD, 'b.md': 'Sorrel-9921-fen' });
    expect(await findingsIn(repo, { keys: true })).toHaveLength(2);
    await repo.set('z.sops.yaml', 'password', 'Aster-1200-dell');
    expect(await findingsIn(repo, { keys: true })).toEqual(['b.md:1 error secret-also-in-clear']);
    repo.workspace.keyring.lock();
    expect(await findingsIn(repo, { keys: true })).toEqual([]);
  });
});
