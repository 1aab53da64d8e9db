import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { gitRepository } from '../support/git-repository';
import { sopsConfig } from '../support/keys';
import { asking, shop, sopsSecret } from '../support/references';
import { describeWith } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const inClear = (...lines) => secret(`stringData:\n${lines.map((line) => `  ${line}\n`).join('')}`);
const OLD = inClear('password: Xk29fq0LmzP4');

const applier = (decryption) => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: apps, namespace: flux-system }
spec:
  interval: 10m
  path: ./apps
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
${decryption ? '  decryption: { provider: sops, secretRef: { name: sops-age } }\n' : ''}`;

function committed(files) {
  const repository = gitRepository(files, { driver: false });
  repository.commit();
  const report = (...flags) => JSON.parse(repository.cli(['check', '--format', 'json', ...flags]).stdout);
  return { ...repository, found: (...flags) => report(...flags).findings.map(({ file, rule }) => `${file} ${rule}`) };
}

describeWith(['git'], 'check --since', () => {
  it('leaves out an old finding, also when its lines or its file move', () => {
    const { found, write, folder, cli } = committed({ 'old.yaml': OLD });
    write('old.yaml', `# A note\n\n${OLD}`);
    expect(found()).toEqual(['old.yaml secret-plaintext']);
    expect(cli(['check', '--since', 'HEAD', '--max-warnings', '0']).status).toBe(0);
    renameSync(join(folder, 'old.yaml'), join(folder, 'moved.yaml'));
    write('new.yaml', inClear('token: Qm83hs7TbnW1'));
    expect(found('--since', 'HEAD')).toEqual(['new.yaml secret-plaintext']);
  });

  it('reports another password in the place of an old one', () => {
    const { found, write, commit } = committed({ 'old.yaml': OLD });
    write('old.yaml', inClear('password: Qm83hs7TbnW1'));
    commit();
    expect(found('--since', 'HEAD~1')).toEqual(['old.yaml secret-plaintext']);
    expect(found('--since', 'HEAD')).toEqual([]);
  });

  it.each([
    ['in a block', (value) => `password: |-\n    ${value}`],
    ['as long as a ciphertext', (value) => `password: ${value.repeat(30)}`],
  ])('reports another password %s', (_, entry) => {
    const { found, write } = committed({ 'old.yaml': inClear(entry('Xk29fq0LmzP4')) });
    expect(found('--since', 'HEAD')).toEqual([]);
    write('old.yaml', inClear(entry('Qm83hs7TbnW1')));
    expect(found('--since', 'HEAD')).toEqual(['old.yaml secret-plaintext']);
  });

  it('reports what a change breaks in a file that it did not touch', async () => {
    const files = {
      '.sops.yaml': sopsConfig(),
      'apps/db.yaml': await encrypted(OLD),
      'cluster/apps.yaml': applier(true),
    };
    const { found, write } = committed(files);
    write('cluster/apps.yaml', applier(false));
    expect(found('--since', 'HEAD', 'apps')).toEqual(['apps/db.yaml flux-decryption-missing']);
  });

  it('goes by the fault, whatever its advice says', async () => {
    const files = shop({
      'apps/db.yaml': await sopsSecret('db', { user: 'clerk' }),
      'apps/web.yaml': asking('db', 'token'),
    });
    const { found, write } = committed(files);
    write('apps/db.yaml', await sopsSecret('db', { user: 'clerk', tokens: 'tulip' }));
    expect(found()).toEqual(['apps/web.yaml secret-key-missing']);
    expect(found('--since', 'HEAD')).toEqual([]);
  });

  it('reports another fault in the place of an old one', () => {
    const without = (field) =>
      applier(false).replace(new RegExp(`${field}: (GitRepository, |flux-system (?=}\n$))`), '');
    const path = 'clusters/prod/apps.yaml';
    const { found, write } = committed(shop({ [path]: without('kind'), 'apps/none.yaml': '' }));
    expect([found(), found('--since', 'HEAD')]).toEqual([[`${path} schema-invalid`], []]);
    write(path, without('name'));
    expect(found('--since', 'HEAD')).toEqual([`${path} schema-invalid`]);
  });

  it('refuses a revision that does not exist, and flags that cannot go with it', () => {
    const { cli } = committed({ 'old.yaml': OLD });
    const refused = [
      ['--since', 'nowhere'],
      ['--since=--output=x'],
      ['--since', 'HEAD', '--fix'],
      ['--since', 'HEAD', '-'],
    ];
    expect(refused.map((flags) => cli(['check', ...flags]).status)).toEqual([2, 2, 2, 2]);
  });
});

describeWith(['git'], 'a report for CI', () => {
  const fingerprints = ({ cli }, options) =>
    JSON.parse(cli(['check', '--format', 'sarif'], options).stdout).runs[0].results.map(
      ({ partialFingerprints }) => partialFingerprints['keyloupe/v1'],
    );

  it('has fingerprints that differ between findings, and depend on no line, value or folder', () => {
    const repository = committed({ 'apps/a.yaml': OLD, 'apps/b.yaml': `${OLD}---\n${OLD}` });
    const before = fingerprints(repository);
    expect(before.length).toBeGreaterThan(2);
    expect(new Set(before).size).toBe(before.length);
    repository.write('apps/a.yaml', `# A note\n${inClear('password: Qm83hs7TbnW1')}`);
    expect(fingerprints(repository, { cwd: join(repository.folder, 'apps') })).toEqual(before);
  });

  it('takes levels by path over the general ones', () => {
    const { cli } = committed({
      '.keyloupe.yaml': `rules: { secret-plaintext: error }
overrides:
  - { path: examples/**, rules: { secret-plaintext: 'off' } }
  - { path: staging/**, rules: { secret-plaintext: information } }
`,
      'examples/a.yaml': OLD,
      'prod/a.yaml': OLD,
      'staging/a.yaml': OLD,
    });
    const { findings } = JSON.parse(cli(['check', '--format', 'json']).stdout);
    expect(findings.map(({ file, severity }) => `${file} ${severity}`)).toEqual([
      'prod/a.yaml error',
      'staging/a.yaml information',
    ]);
  });

  describe('counts a file as checked only in part', () => {
    it('not when the user has no key, but when a key was asked for', async () => {
      const { cli } = committed({ '.sops.yaml': sopsConfig(), 'db.yaml': await encrypted(OLD) });
      const env = { SOPS_AGE_KEY: '' };
      expect(cli(['check'], { env }).stderr).toMatch(/^0 errors and 0 warnings in \d files?\.\n/);
      expect(cli(['check', '--verbose'], { env }).stdout).toContain('no key was used');
      expect(cli(['check', '--decrypt'], { env }).stderr).toContain('1 file could be checked only in part');
    });
  });
});
