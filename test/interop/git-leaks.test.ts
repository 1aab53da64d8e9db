// What the check makes of real git: its HEAD, its index in each form, and its lists of what to ignore.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkFile, filesToCheck, Workspace } from '../../server/src/commands';
import { readStaged } from '../../server/src/commands/git';
import { createNodeHost } from '../../server/src/host/node-host';
import { NO_KEYS } from '../../server/src/keys';
import { PASSWORD } from '../rules/leaks/support';
import { languageServer } from '../support/cli';
import { cloneAt, newClone } from '../support/clone';
import { otherKey, sopsConfig } from '../support/keys';
import { scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const VALUES = `db:\n  password: ${PASSWORD}\n`;
const ENCRYPTED = await encrypted(VALUES, { rule: '' });
const PLAIN = secret(`stringData:\n  password: ${PASSWORD}\n`);

const hostAt = (home = '/nonexistent') => ({
  ...createNodeHost({}),
  homeDirectory: home,
  environment: () => undefined,
});

async function findings({ folder }, host = hostAt(), source = 'files') {
  const workspace = new Workspace(host, { folders: [folder] });
  const found = [];
  for (const path of filesToCheck(workspace, folder)) {
    const checked = await checkFile(workspace, path, { keys: NO_KEYS, source });
    found.push(...(checked?.findings ?? []).map(({ rule }) => `${path.slice(folder.length + 1)} ${rule}`));
  }
  return found;
}

/** The names that we list, beside those that git tracks or would add. */
function expectListedAsGit(clone, home) {
  const ours = new Workspace(hostAt(home), { folders: [clone.folder] }).repositoryAt(clone.folder).files.paths();
  const gits = clone.git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], home && { HOME: home });
  const names = [...ours].map((path) => path.slice(clone.folder.length + 1));
  expect(names.sort()).toEqual(gits.stdout.split('\0').filter(Boolean).sort());
}

describe('a filter that encrypts on the way into git', () => {
  const NAMES = ['a.yaml', 'vault/a.yaml', 'vault/b.yml', 'vault/deep/a.yaml', 'apps/vault/a.yaml', 'my vault/a.yaml'];

  it.each([
    ['vault filter=git-crypt'],
    ['vault/ filter=git-crypt'],
    ['vault/* filter=git-crypt'],
    ['vault/** filter=git-crypt diff=git-crypt'],
    ['a.yaml/** filter=git-crypt'],
    ['**/vault/*.yaml\tdiff=crypt filter=crypt'],
    ['/a.yaml filter=sops'],
    ['  *.y[a]ml filter=strongbox\r\n*.yml filter=lfs\r'],
    ['*.{yaml,yml} filter=git-crypt'],
    ['"my vault/*" filter=git-crypt'],
    ['* filter=git-crypt\nvault/** !filter !diff\n*.yml filter=git-crypt'],
    ['* filter=git-crypt\n*.yml -filter\n/a.yaml filter=lfs\nvault/* -diff'],
    ['# * filter=git-crypt\n!*.yml filter=git-crypt\n*.yaml filter=git-crypt -filter'],
    ['*.yaml filter=git-crypt', '/a.yaml !filter\nb.yml filter=git-crypt'],
  ])('excuses just the files that git gives it under %j', async (own, nested = '') => {
    const files = Object.fromEntries(NAMES.map((name, at) => [name, PLAIN.replace('name: db', `name: db${at}`)]));
    const clone = newClone({ ...files, '.gitattributes': `${own}\n`, 'vault/.gitattributes': nested });
    const filterOf = (name) => clone.git(['check-attr', '-z', 'filter', '--', name]).stdout.split('\0')[2];
    const exposed = NAMES.filter((name) => !/crypt|sops|strongbox/.test(filterOf(name)));
    expect((await findings(clone)).sort()).toEqual(exposed.map((name) => `${name} secret-plaintext`).sort());
  });
});

describe('a file that was encrypted in HEAD', () => {
  it('is found under any name and among many changed files, but not once its secrets are gone', async () => {
    const many = (text) =>
      Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`other/${at}.yaml`, `a: ${text}${at}\n`]));
    const clone = newClone();
    const whole = await encrypted('open sesame\n', { name: 'spell', rule: '' });
    clone.commit({ ...many('old'), 'a.yaml': ENCRYPTED, 'gone.yaml': ENCRYPTED, 'z/spell': whole });
    clone.write({
      ...many('new'),
      'a.yaml': VALUES,
      'gone.yaml': 'db:\n  existingSecret: db\n',
      'z/spell': 'open sesame\n',
    });
    expect(await findings(clone)).toEqual(['a.yaml file-not-encrypted', 'z/spell file-not-encrypted']);
  });

  it('is found in a partial clone that lacks other files', async () => {
    const origin = newClone();
    origin.commit({ 'a.yaml': ENCRYPTED, 'far/b.yaml': 'a: 1\n' });
    origin.git(['config', 'uploadpack.allowFilter', 'true']);
    const clone = cloneAt(scratchFolder());
    clone.git(['clone', '--filter=blob:none', '--sparse', `file://${origin.folder}`, '.']);
    expect(clone.read('a.yaml')).toBe(ENCRYPTED);
    clone.write({ 'a.yaml': VALUES });
    expect(await findings(clone)).toEqual(['a.yaml file-not-encrypted']);
  });

  it('stops a real commit, without showing the value', () => {
    const clone = newClone({ 'a.yaml': ENCRYPTED });
    clone.cli(['git', 'install']);
    expect(clone.commit().status).toBe(0);
    const { status, stderr } = clone.commit({ 'a.yaml': VALUES, 'notes.md': `Key: ${otherKey.identity}\n` });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/file-not-encrypted[^]*private-key-committed/)]);
    expect(stderr).not.toMatch(new RegExp(`${PASSWORD}|${otherKey.identity.slice(20, 40)}`));
  });
});

describe('the files that are looked at', () => {
  it("are git's, under the clone's and the user's own ignore files", () => {
    const clone = newClone({ 'a.dec': '', 'b.key': '', 'c.tmp': '', 'sub/d.key': '', 'sub/.gitignore': '!d.key\n' });
    clone.write({ '.git/info/exclude': '*.dec\n' });
    expectListedAsGit(clone, scratchFolder({ '.config/git/ignore': '*.key\n' }));
    const named = { '.gitconfig': '[include]\n  path = more\n', more: '[core]\n  excludesFile = "~/my list"\n' };
    expectListedAsGit(clone, scratchFolder({ ...named, 'my list': '*.tmp\n', '.config/git/ignore': '*.key\n' }));
  });

  it("are git's with a split index, after files are changed, added and dropped", () => {
    const files = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`local/${at}`, '']));
    const clone = newClone({ ...files, '.gitignore': 'local/\n' });
    clone.git(['add', '--force', '.']);
    clone.git(['config', 'splitIndex.maxPercentChange', '100']);
    clone.git(['update-index', '--split-index']);
    clone.write({ 'local/7': 'changed', 'local/new': '' });
    clone.git(['add', '--force', 'local/7', 'local/new']);
    clone.git(['rm', '--quiet', '--cached', 'local/99', 'local/1*']);
    expectListedAsGit(clone);
  });

  it("go by a submodule's own index and patterns", async () => {
    const inner = newClone({ '.gitignore': 'local/\n', 'local/db.yaml': PLAIN, 'db.secret.yaml': PLAIN });
    inner.git(['add', '--force', '.']);
    inner.commit();
    const clone = newClone({ '.gitignore': '*.secret.yaml\nvendor/\n' });
    clone.git(['-c', 'protocol.file.allow=always', 'submodule', 'add', '--force', inner.folder, 'vendor/inner']);
    clone.write({ 'vendor/inner/local/mine.yaml': PLAIN });
    expect(await findings(clone)).toEqual([
      'vendor/inner/db.secret.yaml secret-plaintext',
      'vendor/inner/local/db.yaml secret-plaintext',
    ]);
  });

  it('are all of them when the pre-commit framework names them, although none has changed', () => {
    const clone = newClone();
    clone.commit({ 'db.yaml': PLAIN, 'other.yaml': 'a: 1\n' });
    const statusOf = (...files) => clone.cli(['check', '--staged', '--unchanged', '--', ...files]).status;
    expect([statusOf(), statusOf('other.yaml'), statusOf('other.yaml', 'db.yaml')]).toEqual([0, 0, 1]);
  });

  it('do not include more of a large binary file than its start, staged or not', async () => {
    const clone = newClone();
    clone.commit({ 'old.img': Buffer.alloc(2 ** 20, 'a\0') });
    clone.write({ 'new.img': Buffer.alloc(2 ** 20, 'b\0'), 'db.yaml': PLAIN });
    clone.git(['add', '.']);
    const [real, sizes] = [hostAt(), []];
    const noting = (bytes) => (sizes.push(bytes?.length ?? 0), bytes);
    const host = {
      ...real,
      readFile: (...args) => noting(real.readFile(...args)),
      run: (...args) => real.run(...args).then((result) => (noting(result.stdout), result)),
    };
    expect(await findings(clone, (await readStaged(host, clone.folder)).host, 'staged')).toEqual([
      'db.yaml secret-plaintext',
    ]);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(8192);
  });
});

describe('a key that we make inside a repository', () => {
  it('is one that git does not add', () => {
    const clone = newClone();
    expect(clone.cli(['keys', 'generate', 'age', '--out', 'keys/prod [eu].txt']).stderr).toContain('ignore');
    expect(clone.cli(['init'], { env: { SOPS_AGE_KEY: '', HOME: clone.folder } }).status).toBe(0);
    expect(readFileSync(join(clone.folder, '.config/sops/age/keys.txt'), 'utf8')).toContain('AGE-SECRET-KEY');
    expect(clone.git(['status', '--porcelain', '--untracked-files=all']).stdout).toBe('?? .sops.yaml\n');
  });

  it('is not written where .gitignore would let it in all the same', () => {
    const clone = newClone({ '.gitignore': '*\n!*.txt\n' });
    expect(clone.cli(['keys', 'generate', 'age', '--out', 'prod.txt'])).toMatchObject({ status: 2, stdout: '' });
    expect(existsSync(join(clone.folder, 'prod.txt'))).toBe(false);
  });
});

it('has the editor find an encrypted password in a file that it checked before that was opened', async () => {
  const { folder } = newClone({ '.sops.yaml': sopsConfig(''), 'a.md': `Type ${PASSWORD}.\n`, 'z.yaml': ENCRYPTED });
  const server = await languageServer(folder);
  await server.run('validateWorkspace');
  expect(server.allDiagnostics().map(({ path, code }) => [path, code])).toEqual([
    [join(folder, 'a.md'), 'secret-also-in-clear'],
  ]);
});
