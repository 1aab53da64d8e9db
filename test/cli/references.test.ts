// What needs a real git: `check --staged` across files, and the ages in `list`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { toText } from '../support/flux';
import { gitRepository } from '../support/git-repository';
import { sopsConfig } from '../support/keys';
import { asking, inShop, release, shop, sopsSecret } from '../support/references';
import { newController } from '../support/sealed';
import { describeWith } from '../support/tools';

const [WEB, SECRET] = ['apps/web.yaml', 'apps/db.yaml'];
const DB = await sopsSecret('db', { password: 'tulip', user: 'clerk' });
const NO_KEY = { env: { SOPS_AGE_KEY: '' } };

function repository(files) {
  const repo = gitRepository(
    { '.sops.yaml': sopsConfig(), ...shop({ [SECRET]: DB, [WEB]: asking('db', 'password'), ...files }) },
    { driver: false },
  );
  const commitOn = (day) => {
    repo.git('add', '--all');
    repo.git('commit', '--quiet', '--message', 'Change', '--date', `${day}T10:00:00Z`);
  };
  commitOn('2001-01-01');
  const json = (args, options) => JSON.parse(repo.cli([...args, '--format', 'json'], options).stdout);
  return { ...repo, commitOn, json };
}

describeWith(['git', 'sops'], 'across files and commits', () => {
  it('list dates the values of a file that was renamed and renamed back', () => {
    const repo = repository();
    repo.git('mv', SECRET, 'apps/moved.yaml');
    repo.commitOn('2002-02-02');
    repo.git('mv', 'apps/moved.yaml', SECRET);
    repo.commitOn('2003-03-03');
    const { keys } = repo.json(['list']).secrets[0];
    expect(keys.map(({ changed }) => changed)).toEqual(['2001-01-01T10:00:00Z', '2001-01-01T10:00:00Z']);
  });

  it('check --staged reports what the commit breaks elsewhere, and not what was broken', async () => {
    const broken = { ...asking('db', 'token'), metadata: { name: 'old', namespace: 'shop' } };
    const repo = repository({ 'apps/old.yaml': broken });
    const staged = () => repo.json(['check', '--staged']).findings.map(({ file, rule }) => `${file} ${rule}`);
    repo.write(SECRET, await sopsSecret('db', { user: 'clerk' }));
    repo.git('add', SECRET);
    repo.write(SECRET, DB);
    expect(staged()).toEqual([`${WEB} secret-key-missing`]);

    rmSync(join(repo.folder, SECRET));
    repo.git('add', '--all');
    expect(staged()).toEqual(['apps/old.yaml secret-not-found', `${WEB} secret-not-found`]);
    expect(repo.json(['check']).findings).toEqual([]);
  });

  it('check --staged reports what a new .sourceignore takes from the cluster', () => {
    const repo = repository();
    repo.write('.sourceignore', `/${SECRET}\n`);
    repo.git('add', '--all');
    const { findings } = repo.json(['check', '--staged']);
    expect(findings.map(({ file, rule }) => `${file} ${rule}`)).toContain(`${WEB} secret-not-found`);
  });

  it("list gives each value's age across a rotation and a move, with and without a key", () => {
    const repo = repository();
    repo.sops('set', SECRET, '["stringData"]["password"]', '"daisy"');
    repo.commitOn('2002-02-02');
    repo.git('mv', SECRET, 'apps/moved.yaml');
    repo.commitOn('2003-03-03');
    repo.sops('rotate', '--in-place', 'apps/moved.yaml');
    repo.commitOn('2004-04-04');
    const keys = [
      { key: 'password', changed: '2002-02-02T10:00:00Z', expires: null },
      { key: 'user', changed: '2001-01-01T10:00:00Z', expires: null },
    ];
    const usedBy = [{ kind: 'Pod', name: 'web', file: WEB, line: 14, key: 'password' }];
    const secret = {
      name: 'db',
      namespace: 'shop',
      cluster: 'clusters/prod',
      file: 'apps/moved.yaml',
      madeBy: 'Secret',
      allKeysKnown: true,
    };
    expect(repo.json(['list'])).toEqual({ version: 1, secrets: [{ ...secret, keys, usedBy }] });
    expect(repo.json(['list'], NO_KEY).secrets[0].keys).toEqual(keys.map((key) => ({ ...key, presumed: true })));

    repo.sops('set', 'apps/moved.yaml', '["stringData"]["password"]', '"aster"');
    const { stdout, stderr } = repo.cli(['list', '--older-than', '1y']);
    expect(stdout).toBe(
      'shop/db in clusters/prod  Secret, apps/moved.yaml\n  user  changed 2001-01-01\n  used by Pod web, apps/web.yaml:14 (password)\n',
    );
    expect(stderr).toContain('The age of 1 value is not known');
  });

  it('list --unused claims only what the files show', async () => {
    const secret = (name, fields) => sopsSecret(name, { token: 'tulip' }, fields);
    const repo = repository({
      'apps/idle.yaml': await secret('idle'),
      'apps/labelled.yaml': await secret('labelled', { labels: { grafana_datasource: 'yes-please' } }),
      'apps/named.yaml': await secret('named-in-a-flag'),
      'apps/settings.yaml': inShop('v1', 'ConfigMap', 'settings', { data: { flags: '--login=named-in-a-flag' } }),
      'apps/charted.yaml': await secret('charted', { namespace: 'blog' }),
      'apps/blog.yaml': toText(release({ targetNamespace: 'blog' })),
    });
    const { stdout, stderr } = repo.cli(['list', '--unused', '--format', 'json']);
    expect(JSON.parse(stdout).secrets.map(({ name }) => name)).toEqual(['idle']);
    expect(stderr.match(/(?<=^Not known for )\S+/gm)).toEqual([
      'blog/charted',
      'shop/labelled',
      'shop/named-in-a-flag',
    ]);
  });

  it('list --expires finds a certificate under any key, and refuses to answer with no key', async () => {
    const { pem, certificate } = await newController({ from: new Date('1990-01-01') });
    const repo = repository({
      'apps/ca.yaml': await sopsSecret('ca', undefined, { data: { bundle: Buffer.from(pem).toString('base64') } }),
    });
    const [{ name, keys }, ...others] = repo.json(['list', '--expires', '30d']).secrets;
    expect([name, new Date(keys[0].expires), others]).toEqual(['ca', certificate.expires, []]);
    expect(repo.cli(['list', '--expires', '30d'], NO_KEY)).toMatchObject({ status: 2, stdout: '' });
  });
});
