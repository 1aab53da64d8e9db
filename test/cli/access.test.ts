import { expect, it } from 'vitest';
import { binding, cluster, decryptsWith, kustomization } from '../support/access';
import { keyloupe, languageServer } from '../support/cli';
import { scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const files = {
  ...cluster(),
  'clusters/prod/shop.yaml': kustomization(
    'shop',
    'flux-system',
    './shop',
    `  targetNamespace: shop\n${decryptsWith('age')}`,
  ),
  'clusters/prod/rbac.yaml': binding('devs', 'shop', 'edit', 'Group devs', 'User "a\\e[2J\\nb"'),
  'shop/db.yaml': await encrypted(secret('stringData:\n  password: hunter2\n')),
};

it('reports in each format, with no value and no control character', () => {
  const folder = scratchFolder(files);
  const [text, json, mermaid] = ['text', 'json', 'mermaid'].map(
    (format) => keyloupe(folder, ['access', '--format', format]).stdout,
  );
  expect(text).toContain('Group devs, User a\\u001b[2J\\nb can read it');
  expect(text).toContain('through RoleBinding shop/devs > ClusterRole edit');
  expect(text).toContain('What the repository cannot show');
  expect(JSON.parse(json)).toMatchObject({ version: 1, secrets: [{ name: 'db', git: { state: 'open' } }] });
  expect(mermaid).toMatch(/^flowchart LR\n/);
  for (const output of [text, json, mermaid]) expect(output).not.toMatch(/hunter2|(?!\n)\p{Cc}/u);
});

it('answers a question on standard output, with its reasons on standard error', () => {
  const folder = scratchFolder(files);
  const ask = (...args) => keyloupe(folder, ['access', '--as', 'group:devs', '--can', ...args]);
  const yes = ask('get', 'secrets', '-n', 'shop');
  expect(yes).toMatchObject({ status: 0, stdout: 'yes\n' });
  expect(yes.stderr).toContain('(clusters/prod/rbac.yaml:2)');
  expect(ask('get', 'secrets', 'clusters', '-n', 'blog')).toMatchObject({ status: 0, stdout: 'no\n' });
  expect(ask('get')).toMatchObject({ status: 2, stdout: '' });
  expect(ask('get', 'secretz')).toMatchObject({ status: 2, stdout: '' });
});

it('serves the list and the picture to any editor', async () => {
  const server = await languageServer(scratchFolder(files));
  const uri = server.uriOf('shop/db.yaml');
  const request = (...args) => server.connection.sendRequest(...args);
  expect(await request('keyloupe/listSecrets')).toMatchObject([{ name: 'db', source: { file: uri, line: 1 } }]);
  expect(await request('keyloupe/accessPicture', { uri })).toMatchObject({ title: 'Secret db' });
  expect(await request('keyloupe/accessPicture', { uri: server.uriOf('clusters/prod/rbac.yaml') })).toBeNull();
});
