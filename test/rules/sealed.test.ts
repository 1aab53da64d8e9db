import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { check as checkMarked, mark } from '../support/check';
import {
  CERTIFIED,
  committed,
  controller,
  holding,
  kustomization,
  listOfObjects,
  newController,
  sealedSecret,
  sealedWorkspace,
} from '../support/sealed';
import { encrypted, secret } from '../support/workspace';

const other = await newController();
const tulip = controller.seal('tulip');
const db = sealedSecret({ password: tulip });
const held = holding(controller);
const check = (files, options = {}) => checkMarked({ ...CERTIFIED, ...files }, options);
const checkWithKey = (files, options = {}) => check({ ...held.files, ...files }, { ...held.options, ...options });
const templated = (data, values = { password: tulip }) =>
  sealedSecret(values, { template: `data:\n${data.replace(/^/gm, '  ')}` });
const fixedSpec = (finding, title) => parseYaml(finding.fixed[title].read('db.yaml')).spec;
const versioned = (version) => ({ '.keyloupe.yaml': `sealedSecrets: [{ controllerVersion: ${version} }]\n` });

describe('sealed-malformed', () => {
  test.each([
    ['tulip-orchard', 'is not sealed'],
    ['$tulip', 'is not sealed'],
    [tulip.slice(0, 200), 'is cut short'],
    [`${tulip.slice(0, 99)}_${tulip.slice(100)}`, 'not standard base64'],
    [`${tulip.slice(0, 80)} ${tulip.slice(80)}`, 'has spaces'],
  ])('case %#', async (text, message) => {
    const [finding] = await check(
      { 'db.yaml': mark(sealedSecret({ password: text }), text, 'sealed-malformed') },
      { answers: ['x'] },
    );
    expect(finding.message).toContain(message);
    expect(finding.message).not.toContain('tulip');
  });

  const malformed = (text, needle, severity = '') => ({
    'db.yaml': mark(text, needle, `sealed-malformed ${severity}`.trim()),
  });

  test.each(['AQBy3i4O', 'AgBy3i4OJSWK+PiTySYZZA9rO43cGDEq.....', tulip.slice(1)])(
    '%# may be damaged',
    async (text) => {
      const [finding] = await check(malformed(sealedSecret({ password: text }), text), { applyFixes: false });
      expect(finding.message).toMatch(/part of a sealed value|cut short/);
      expect(finding.fixes[0].action).toBe('setValue');
    },
  );

  test('a stand-in that the overlay replaces is only a warning, and $patch is no value', async () => {
    await check({
      ...malformed(sealedSecret({ password: 'changeme' }, { metadata: 'name: db' }), 'changeme', 'warning'),
      'patch.yaml': sealedSecret({ $patch: 'replace', password: tulip }, { metadata: 'name: db' }),
      'kustomization.yaml': kustomization('namespace: shop\npatches: [{path: patch.yaml}]'),
    });
  });

  test.each([
    ['bitnami.com/v1alpha1', 'bitnami.io/v1alpha1'],
    ['bitnami.com/v1alpha1', 'bitnmai.com/v1alpha1'],
    ['bitnami.com/v1alpha1', 'bitnami.com/v1aplha1'],
    ['bitnami.com/v1alpha1', 'v1'],
    ['bitnami.com/v1alpha1', 'bitnami.com/v1', 'warning'],
    ['SealedSecret', 'Sealedsecret'],
  ])('%s spelt %s', async (right, wrong, severity?) => {
    const [{ fixed }] = await check(malformed(db.replace(right, wrong), wrong, severity));
    expect(fixed[`Change to ${right}`].read('db.yaml')).toBe(db);
  });

  test("another group's kind, and a patch that calls itself anything, are not misspelt", async () => {
    await check({
      'other.yaml': db.replace('bitnami.com', 'example.org'),
      'db.yaml': db,
      'patch.yaml': db.replace('bitnami.com/v1alpha1', 'v1'),
      'kustomization.yaml': kustomization('patches: [{path: patch.yaml, target: {kind: SealedSecret}}]'),
    });
  });

  test.each([
    [`${db}  stringData:\n    token: rose\n`, 'stringData'],
    [`${db}  data: ${tulip}\n`, /data(?=: AQ)/],
    [sealedSecret({ 'a b': tulip }), 'a b'],
    [sealedSecret({ no: tulip }), 'no', 'warning'],
  ])('what the cluster refuses or misreads, case %#', (text, needle, severity?) =>
    check(malformed(text, needle, severity)),
  );

  test.each([
    [listOfObjects(db), 'inside a List'],
    [db.replace(/encryptedData:\s+password/, 'data'), 'spec.data'],
  ])('what is not read is not checked, case %#', async (text, reason) => {
    const { findings, notChecked } = await sealedWorkspace({ 'db.yaml': text }).check('db.yaml');
    expect([findings, notChecked]).toEqual([[], [expect.stringContaining(reason)]]);
  });

  test('line breaks, an empty value and a variable are fine', async () => {
    const wrapped = `|\n      ${tulip.slice(0, 80)}\n      ${tulip.slice(80)}`;
    await checkWithKey({ 'db.yaml': sealedSecret({ a: wrapped, b: controller.seal(''), c: '${SEALED}' }) });
  });
});

describe('sealed-undecryptable', () => {
  const failing = (text, options) => mark(sealedSecret({ password: text }, options), text, 'sealed-undecryptable');

  test.each([
    ['shop', {}, 'any name in namespace shop (namespace-wide), not shop/db (strict)'],
    ['', {}, 'any name and namespace (cluster-wide)'],
    ['default/db', {}, 'default/db'],
    ['stage/pg', { template: 'metadata: {name: pg, namespace: stage}' }, 'stage/pg'],
  ])('names the label %j, and the fix reseals', async (label, options, message) => {
    const [finding] = await checkWithKey({ 'db.yaml': failing(controller.seal('tulip', label), options) });
    expect(finding.message).toContain(`sealed for ${message}`);
    expect(await Object.values(finding.fixed)[0].get('db.yaml', 'password')).toBe('tulip');
  });

  test('finds the file that it was copied from', async () => {
    const [finding] = await checkWithKey({
      'a/db.yaml': db,
      'b/db.yaml': failing(tulip, { metadata: 'name: pg\nnamespace: lab' }),
    });
    expect(finding.message).toContain('sealed for shop/db (strict), not lab/pg');
  });

  test('a cut in the body, and one stranger among good values', async () => {
    await checkWithKey({ 'db.yaml': failing(controller.seal('a longer password').slice(0, -8)) }, { answers: ['x'] });
    const stranger = other.seal('x');
    await checkWithKey(
      { 'db.yaml': mark(sealedSecret({ a: tulip, b: stranger }), stranger, 'sealed-undecryptable') },
      { answers: ['x'] },
    );
  });

  test('the right key proves a wrong name that is nowhere to be found, unless the right name is unknown', async () => {
    const stray = controller.seal('x', 'far/away');
    const [finding] = await checkWithKey({ 'db.yaml': failing(stray) }, { answers: ['x'] });
    expect(finding.message).toContain('another name or namespace than shop/db (strict)');
    await checkWithKey({ 'db.yaml': sealedSecret({ a: stray }, { metadata: 'name: db' }) });
  });

  test.each([
    ['another cluster', { 'db.yaml': sealedSecret({ a: other.seal('x') }) }],
    [
      'a key newer than the backup',
      { 'db.yaml': sealedSecret({ a: tulip, b: other.seal('x') }), 'certs/prod.pem': other.pem },
    ],
  ])('%s is not checked', async (_, files) => {
    expect(await sealedWorkspace(files, { keys: [controller] }).check('db.yaml')).toMatchObject({
      findings: [],
      notChecked: [expect.stringContaining('none of your keys')],
    });
  });

  test('a document with no namespace may be applied to the right one', async () => {
    await checkWithKey({
      'db.yaml': sealedSecret({ a: controller.seal('x', 'default/db') }, { metadata: 'name: db' }),
    });
  });
});

describe('sealed-scope-annotation', () => {
  const annotation = 'sealedsecrets.bitnami.com/namespace-wide';
  const values = { password: controller.seal('tulip', 'shop') };
  const metadata = (value) => `name: db\nnamespace: shop\nannotations:\n  ${annotation}: ${value}`;
  const template = `metadata:\n  annotations:\n    ${annotation}: "true"`;

  test.each(['true', '"True"'])('%s is not the string', async (value) => {
    const text = mark(sealedSecret(values, { metadata: metadata(value) }), value, 'sealed-scope-annotation');
    const [finding] = await check({ 'db.yaml': text });
    expect(finding.fixed['Write "true"'].read('db.yaml')).toContain(`${annotation}: "true"`);
  });

  test('--fix adds it only when a key shows that the values need it', async () => {
    const files = { 'db.yaml': sealedSecret(values, { template }) };
    const isAutomatic = async (keys) =>
      (await sealedWorkspace(files, { keys }).check('db.yaml')).findings.at(-1).fixes[0].automatic;
    expect([await isAutomatic([]), await isAutomatic([controller])]).toEqual([false, true]);
  });

  test('only on the template', async () => {
    await check({
      'db.yaml': mark(sealedSecret(values, { template }), `${annotation}: "true"`, 'sealed-scope-annotation'),
    });
    await checkWithKey({ 'db.yaml': sealedSecret(values, { template, metadata: metadata('"true"') }) });
    await check({ 'db.yaml': sealedSecret(values, { metadata: metadata('"false"') }) });
  });
});

describe('sealed-identity-changed', () => {
  const rule = 'sealed-identity-changed';
  const head = (text) => ({ run: committed('db.yaml', text).run });
  const git = { '.git/HEAD': '' };
  const wide = 'annotations:\n  sealedsecrets.bitnami.com/namespace-wide: "true"';

  test.each([
    ['name: pg\nnamespace: shop', 'pg'],
    ['name: db\nnamespace: store', 'store'],
    [`name: db\nnamespace: shop\n${wide}`, '"true"'],
  ])('since HEAD: %j', async (metadata, needle) => {
    const marked = mark(sealedSecret({ password: 'VALUE' }, { metadata }), needle, rule).replace('VALUE', tulip);
    const [finding] = await check({ ...git, 'db.yaml': marked }, { ...head(db), answers: ['rose'] });
    expect(finding.message).toContain('In HEAD the same ciphertext is for shop/db (strict)');
  });

  test('no alarm for a name that the scope leaves free, a new ciphertext, or a namespace moved to kustomize', async () => {
    const named = (name) => sealedSecret({ password: tulip }, { metadata: `name: ${name}\nnamespace: shop\n${wide}` });
    await check({ ...git, 'db.yaml': named('pg') }, head(named('db')));
    await check(
      {
        ...git,
        'db.yaml': sealedSecret(
          { password: controller.seal('x', 'shop/pg') },
          { metadata: 'name: pg\nnamespace: shop' },
        ),
      },
      head(db),
    );
    await check(
      {
        ...git,
        'db.yaml': db.replace('  namespace: shop\n', ''),
        'kustomization.yaml': kustomization('namespace: shop'),
      },
      head(db),
    );
  });

  test('since HEAD: the scope annotation is gone', async () => {
    const before = sealedSecret({ password: tulip }, { metadata: `name: db\nnamespace: shop\n${wide}` });
    await check({ ...git, 'db.yaml': mark(db, 'db', rule) }, { ...head(before), answers: ['rose'] });
  });

  test('HEAD tells a key what the value was sealed for', async () => {
    const repo = sealedWorkspace(
      { ...git, 'db.yaml': db.replace('name: db', 'name: pg') },
      { keys: [controller], ...head(db) },
    );
    expect((await repo.check('db.yaml')).findings.at(-1).message).toContain('sealed for shop/db (strict), not shop/pg');
  });

  test.each([
    ['namespace: store', 'shop'],
    ['namePrefix: x-', 'db'],
  ])('an overlay with %s', async (fields, needle) => {
    const files = { 'db.yaml': mark(db, needle, rule), 'kustomization.yaml': kustomization(fields) };
    const [finding] = await check(files, { answers: ['rose'] });
    expect(finding.message).toMatch(/^kustomization\.yaml applies this as/);
    expect(finding.related[0].path).toBe('/repo/kustomization.yaml');
    await checkWithKey(files);
  });

  test('no alarm when a key shows that it opens there, or the document has no namespace', async () => {
    const overlay = { 'kustomization.yaml': kustomization('namespace: store') };
    await checkWithKey({ ...overlay, 'db.yaml': sealedSecret({ password: controller.seal('x', 'store/db') }) });
    await check({ ...overlay, 'db.yaml': sealedSecret({ password: tulip }, { metadata: 'name: db' }) });
  });

  test('no alarm when the overlay brings its own ciphertext, or the scope allows the change', async () => {
    const patch = sealedSecret({ password: controller.seal('x', 'store/db') }, { metadata: 'name: db' });
    await checkWithKey({
      'db.yaml': db,
      'patch.yaml': patch,
      'kustomization.yaml': kustomization(
        'namespace: store\npatches: [{path: patch.yaml, target: {kind: SealedSecret}}]',
      ),
    });
    await check({
      'db.yaml': sealedSecret({ password: tulip }, { metadata: `name: db\nnamespace: shop\n${wide}` }),
      'kustomization.yaml': kustomization('namePrefix: x-'),
    });
  });
});

describe('templates', () => {
  test.each([
    ['stringData:\n  port: 5432\n  user: "bob"', { port: '5432', user: 'bob' }],
    ['data:\n  a: b\nstringData:\n  user: bob', { a: 'b', user: 'bob' }],
  ])('stringData moves into data: %j', async (template, data) => {
    const findings = (await sealedWorkspace({ 'db.yaml': sealedSecret({}, { template }) }).check('db.yaml')).findings;
    expect(findings.map(({ rule }) => rule)).toEqual(['sealed-template-string-data']);
    const [finding] = await check({
      'db.yaml': mark(sealedSecret({}, { template }), 'stringData', 'sealed-template-string-data'),
    });
    expect(fixedSpec(finding, 'Move it into template.data').template).toEqual({ data });
  });

  test('base64 is decoded, and ordinary words are left alone', async () => {
    const words =
      'b: hello\nc: database\nd: "5432"\ne: postgres\nf: "true"\ng: production12\nh: deadbeefdeadbeef\ni: prod';
    const [finding] = await check({
      'db.yaml': mark(templated(`a: Y2F0Cg==\n${words}`), 'Y2F0Cg==', 'sealed-template-base64'),
    });
    expect(fixedSpec(finding, 'Decode it').template.data.a).toBe('cat\n');
  });

  const values = { password: tulip, 'db-host': tulip, 'tls.crt': tulip, '1st': tulip };
  test.each([
    ['syntax', '"{{ .db-host }}"', '.db-host', 'Use index', '{{ index . "db-host" }}'],
    ['syntax', "'{{ .password | b64enk }}'", 'b64enk', 'Change it to b64enc', '{{ .password | b64enc }}'],
    ['syntax', "'{{ .1st }}'", '.1st', 'Use index', '{{ index . "1st" }}'],
    ['syntax', "'{{ toYaml . }}'", 'toYaml'],
    ['syntax', `'{{ env "HOME" }}'`, 'env'],
    ['unknown-key', '|\n  one\n    {{ .pasword }}', '.pasword', 'Change it to password', 'one\n  {{ .password }}\n'],
    [
      'unknown-key',
      `'it''s {{ index . "pasword" }}'`,
      'index . "pasword"',
      'Change it to password',
      `it's {{ index . "password" }}`,
    ],
    [
      'unknown-key',
      '>-\n  one\n  {{ b64enc .tls.crt }}',
      '.tls.crt',
      'Use index',
      'one {{ b64enc (index . "tls.crt") }}',
    ],
    ['unknown-key', "'{{ .token }}'", '.token', 'Seal a value for token', '{{ .token }}'],
  ])('%s: %j', async (rule, value, needle, title?, result?) => {
    const text = templated(`a: ${value}`, values);
    const at = text.indexOf('  template:');
    const marked = text.slice(0, at) + mark(text.slice(at), needle, `sealed-template-${rule}`);
    const [finding] = await check({ 'db.yaml': marked }, { answers: ['x'] });
    expect(Object.keys(finding.fixed)).toEqual(title ? [title] : []);
    if (title) expect(fixedSpec(finding, title).template.data.a).toBe(result);
  });

  test.each(['{{ if .password }}', '{{ eq .password 42 }}', '{{ fail .password }}'])(
    '%s fails, and no value is quoted',
    async (source) => {
      const { findings } = await sealedWorkspace(
        { 'db.yaml': templated(`a: '${source}'`) },
        { keys: [controller] },
      ).check('db.yaml');
      expect(findings.map(({ rule }) => rule)).toEqual(['sealed-template-syntax']);
      expect(findings[0].message).not.toContain('tulip');
    },
  );

  test.each([
    ['a: yes', 'yes', 'sealed-template-syntax warning'],
    ["token: '{{ .token }}'", '.token', 'sealed-template-unknown-key warning'],
  ])('%s is a warning', (entry, needle, rule) => check({ 'db.yaml': mark(templated(entry, {}), needle, rule) }));

  test('guarded references, and keys that an overlay adds, are fine', async () => {
    await check({
      'db.yaml': templated(`a: '{{ .x | default "d" }}{{ if .y }}{{ .y }}{{ end }}{{ with .z }}{{ . }}{{ end }}'`),
    });
    await check({
      'db.yaml': templated("a: '{{ .token }}'"),
      'patch.yaml': templated("b: '{{ .password }}'", { token: tulip }),
      'kustomization.yaml': kustomization('patches: [{path: patch.yaml}]'),
    });
  });

  test('another entry is visible from controller 0.37', async () => {
    const text = templated("user: bob\nurl: '{{ .user }}'");
    await check({ 'db.yaml': text });
    const [finding] = await check({
      ...versioned('0.36.0'),
      'db.yaml': mark(text, '.user', 'sealed-template-unknown-key'),
    });
    expect(finding.message).toContain('Before controller 0.37');
  });

  test('a runaway is not checked', async () => {
    const repo = sealedWorkspace({
      'db.yaml': templated("a: '{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}'"),
    });
    const { findings, notChecked } = await repo.check('db.yaml');
    expect([findings, notChecked[0]]).toEqual([[], expect.stringContaining('The template a was not checked')]);
  });

  test.each([
    ['0.36.0', 'password: example', 'This template wins'],
    ['0.38.0', 'password: example', 'The sealed value wins'],
    ['0.38.0', 'password: null', 'is null'],
  ])('shadow under %s: %s', async (version, entry, message) => {
    const text = mark(templated(entry), /password(?=: (example|null))/, 'sealed-template-shadow');
    expect((await check({ ...versioned(version), 'db.yaml': text }))[0].message).toContain(message);
  });
});

describe('certificate-expiry', async () => {
  const ending = await newController({ from: new Date('2021-04-20') });

  test('of the sealing certificate', async () => {
    const config = mark(CERTIFIED['.keyloupe.yaml'], 'certs/prod.pem', 'certificate-expiry');
    const [finding] = await check(
      { '.keyloupe.yaml': config, 'certs/prod.pem': ending.pem },
      { skipFixes: ['Fetch Certificate'] },
    );
    expect(finding.message).toContain('expires on 2031-04-18');
  });

  test('of a TLS Secret, sealed or under SOPS', async () => {
    const sealed = controller.seal(ending.pem);
    await checkWithKey({ 'db.yaml': mark(sealedSecret({ 'tls.crt': sealed }), sealed, 'certificate-expiry') });
    await checkWithKey({ 'db.yaml': sealedSecret({ 'tls.crt': controller.seal(controller.pem) }) });
    const sops = await encrypted(secret(`data:\n  tls.crt: ${Buffer.from(ending.pem).toString('base64')}\n`));
    await check({ 'a.yaml': mark(sops, /ENC\[.*\]/, 'certificate-expiry') });
    const encoded = Buffer.from(ending.pem).toString('base64');
    const listed = listOfObjects(secret(`data:\n  tls.crt: ${encoded}\n`));
    await check({ 'a.yaml': mark(listed, encoded, 'certificate-expiry') });
  });
});
