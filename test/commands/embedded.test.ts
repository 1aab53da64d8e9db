// A SOPS file in base64 under a plain Secret's data, which Flux decrypts, and ciphertext in a List: neither is plaintext.
import { describe, expect, test } from 'vitest';
import { accessReport } from '../../server/src/commands/access';
import { manifest } from '../support/flux';
import { gitRepository } from '../support/git-repository';
import { myKey, otherKey, sopsConfig } from '../support/keys';
import { controller, listOfObjects, sealedSecret, sealedWorkspace } from '../support/sealed';
import { asksFor, deployment, usesWorkspace } from '../support/uses';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const inner = async (text, recipients?) => btoa(await encrypted(text, { name: 'blob', rule: '', recipients }));
const holding = (data) => secret(`data: ${JSON.stringify(data)}\n`);
const MINE = await inner('Marigold-7421');
const THEIRS = await inner('Sorrel-9921', [otherKey.recipient]);
const DB = holding({ password: MINE });

describe('a second layer', () => {
  test.each([
    ['encrypt', { '.sops.yaml': sopsConfig() }, testWorkspace, (repo) => repo.encrypt('a.yaml')],
    ['set', { '.sops.yaml': sopsConfig() }, testWorkspace, (repo) => repo.set('a.yaml', 'token', 'rose')],
    ['sealing', {}, sealedWorkspace, (repo) => repo.encrypt('a.yaml')],
  ])('is not added unasked by %s', async (_, files, workspaceOf, act) => {
    const repo = workspaceOf({ ...files, 'a.yaml': DB });
    await expect(act(repo)).rejects.toThrow(/SOPS has encrypted password already/);
    expect(repo.read('a.yaml')).toBe(DB);
  });

  test('is added for a program that decrypts by itself', async () => {
    const repo = testWorkspace({ '.sops.yaml': sopsConfig(), 'a.yaml': DB }, { answers: ['Encrypt Again'] });
    await repo.encrypt('a.yaml');
    expect(await repo.get('a.yaml', 'password', { decode: true })).toBe(atob(MINE));
  });
});

test.each([
  [DB, /holds SOPS files under data: password/],
  [listOfObjects(sealedSecret({ password: controller.seal('tulip') })), /is inside a List/],
])('reading it does not advise to encrypt it: %#', async (text, message) => {
  const repo = testWorkspace({ 'a.yaml': text });
  await expect(repo.get('a.yaml', 'password')).rejects.toThrow(message);
  await expect(repo.decrypt('a.yaml')).rejects.toThrow(message);
});

test('a List of SealedSecrets gets no value of its own', async () => {
  const text = listOfObjects(sealedSecret({ password: controller.seal('tulip') }));
  const repo = testWorkspace({ '.sops.yaml': sopsConfig(), 'a.yaml': text });
  await expect(repo.set('a.yaml', 'password', 'rose', { allowClear: true })).rejects.toThrow(/is inside a List/);
});

test.each([
  [{ password: MINE, host: btoa('db.example.org') }, 'SOPS', 'open', [myKey.recipient]],
  [{ password: THEIRS }, 'SOPS', 'closed', [otherKey.recipient]],
  [{ password: THEIRS, token: MINE }, 'SOPS', 'open', [otherKey.recipient, myKey.recipient]],
  [{ password: MINE, token: btoa('Zinnia-5512') }, 'not encrypted', 'clear', []],
])('access names those who can open it: %#', async (data, scheme, state, ids) => {
  const { workspace } = testWorkspace({ 'a.yaml': holding(data) });
  const [access] = await accessReport(workspace, ['/repo/a.yaml'], (path) => path);
  expect([access.scheme, access.git.state, access.git.groups.flat().map(({ id }) => id)]).toEqual([scheme, state, ids]);
});

test('a password that the SOPS file leaves in clear still counts', async () => {
  const file = `password: Zinnia-5512-fen\n${await encrypted('token: rose\n', { rule: '' })}`;
  const repo = testWorkspace({ 'a.yaml': holding({ 'a.yaml': btoa(file) }) });
  expect((await repo.check('a.yaml')).findings).toMatchObject([{ rule: 'secret-plaintext' }]);
  const [{ git }] = await accessReport(repo.workspace, ['/repo/a.yaml'], (path) => path);
  expect(git.state).toBe('clear');
  const clone = gitRepository({ 'a.yaml': DB }, { driver: false });
  clone.commit();
  clone.write('a.yaml', holding({ password: btoa(file) }));
  const [{ keys }] = JSON.parse(clone.cli(['diff', '--format', 'json']).stdout).files;
  expect(keys).toMatchObject([{ key: 'data.password', exposed: true }]);
});

test('diff does not call a new one readable', () => {
  const repo = gitRepository({ 'a.yaml': DB }, { driver: false });
  repo.commit();
  repo.write('a.yaml', holding({ password: THEIRS, token: btoa('Zinnia-5512') }));
  const [{ keys }] = JSON.parse(repo.cli(['diff', '--format', 'json']).stdout).files;
  expect(keys).toMatchObject([
    { key: 'data.password', change: 'unknown', exposed: false },
    { key: 'data.token', change: 'added', exposed: true },
  ]);
});

test('its ciphertext is not taken for the value that a user gets', async () => {
  const valuesFrom = [{ kind: 'Secret', name: 'db', valuesKey: 'password', targetPath: 'auth.password' }];
  const repo = usesWorkspace({
    'apps/db.yaml': DB,
    'apps/web.yaml': deployment(asksFor('password')),
    'apps/release.yaml': manifest('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', { spec: { valuesFrom } }),
  });
  const { findings, notChecked } = await repo.check('apps/db.yaml');
  expect(findings).toEqual([]);
  expect(notChecked).toContain('The SOPS file in data.password was not opened. A preview of the Secret opens it.');
  const { facts } = await repo.hover('apps/web.yaml', 'key: passw');
  expect(facts).toContain('The value is a SOPS file. Preview its Secret to read it.');
});
