import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { prepareFor } from '../../server/src/analysis/freshness';
import { affectedBy } from '../../server/src/commands/affected';
import { GRAPH, graphOf } from '../../server/src/deploy';
import { createNodeHost } from '../../server/src/host/node-host';
import { Files } from '../../server/src/repository';
import { filesToCheck } from '../../server/src/commands';
import { lenses } from '../../server/src/ide';
import { controller, encryptedSecret, fleet, flux, NO_KEY, toText, WITH_KEY } from '../support/flux';
import { otherKey } from '../support/keys';
import { runs } from '../support/runs';
import { scratchFolder } from '../support/tools';
import { encrypted, secret, testWorkspace } from '../support/workspace';
import { widget, widgetCrd } from '../kubernetes/schemas/cases';

const APPS = 'clusters/prod/apps.yaml';
const repositoryOf = (repo) => repo.workspace.repositoryAt('/repo');

describe('the graph across edits', () => {
  test('is kept through an edit that cannot matter', () => {
    const repo = testWorkspace({ ...fleet(WITH_KEY), 'README.md': 'Notes' });
    const before = graphOf(repositoryOf(repo));
    repo.type('README.md', 'More notes');
    repo.type(APPS, `${repo.read(APPS)}# A note.\n`);
    expect(graphOf(repositoryOf(repo))).toBe(before);
    repo.type(APPS, toText(flux('apps', './apps')));
    expect(graphOf(repositoryOf(repo))).not.toBe(before);
  });

  test('is not built for a hover on a value, nor for a repository with nothing of ours', async () => {
    const repo = testWorkspace(fleet(WITH_KEY));
    const readFile = vi.spyOn(repo.host, 'readFile');
    expect((await repo.hover('apps/db.yaml', 'password: ENC')).value.text()).toBe('tulip');
    expect(readFile).not.toHaveBeenCalledWith(`/repo/${APPS}`);

    const other = testWorkspace({ 'a.yaml': 'name: build\n', 'b.yaml': 'name: release\n' });
    const otherReads = vi.spyOn(other.host, 'readFile');
    other.type('a.yaml', 'name: test\n');
    expect(affectedBy(repositoryOf(other), '/repo/a.yaml')).toEqual(['/repo/a.yaml']);
    expect([await other.check('a.yaml'), await lenses(other.workspace, '/repo/a.yaml')]).toEqual([undefined, []]);
    expect(otherReads).not.toHaveBeenCalledWith('/repo/b.yaml');
  });

  test('is not built for kustomizations until there is a secret', async () => {
    const repo = testWorkspace({
      'apps/kustomization.yaml': 'resources: [web.yaml, https://example.org/base]\npatches: []\n',
      'apps/web.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {imagePullSecrets: [{name: a}]}\n',
    });
    for (const path of filesToCheck(repo.workspace, '/repo')) {
      await prepareFor(repositoryOf(repo), path);
      expect(await repo.check(path)).toMatchObject({ findings: [], notChecked: [] });
      expect(affectedBy(repositoryOf(repo), path)).toEqual([path]);
    }
    expect(repositoryOf(repo).store.has(GRAPH)).toBe(false);
    repo.write('other/db.yaml', encryptedSecret);
    expect((await repo.check('apps/kustomization.yaml')).notChecked).toEqual([expect.stringContaining('is remote')]);
  });

  test('a kustomization is checked again when the first secret and its Kustomization arrive together', async () => {
    const generator = { configMapGenerator: [{ name: 'a', files: ['db.yaml'] }] };
    const repo = testWorkspace({ 'apps/kustomization.yaml': toText(generator) });
    expect((await repo.check('apps/kustomization.yaml')).findings).toEqual([]);
    for (const [name, text] of Object.entries(fleet(WITH_KEY))) repo.write(name, text);
    await prepareFor(repositoryOf(repo), '/repo/apps/db.yaml');
    expect(affectedBy(repositoryOf(repo), '/repo/apps/db.yaml')).toContain('/repo/apps/kustomization.yaml');
    expect((await repo.check('apps/kustomization.yaml')).findings).toMatchObject([{ rule: 'flux-generator-input' }]);
  });

  test('checking only the affected files gives what a fresh check of everything gives', async () => {
    const patches = [{ target: { name: 'apps' }, patch: toText(flux('any', undefined, WITH_KEY)) }];
    const versions = Object.entries({
      [APPS]: [{}, NO_KEY, WITH_KEY, { path: './other' }].map((spec) => flux('apps', './apps', spec)),
      'clusters/prod/kustomization.yaml': [
        { resources: ['apps.yaml'] },
        { resources: ['apps.yaml', 'c.yaml'], patches },
      ],
      'clusters/prod/c.yaml': [controller(), controller({ args: ['--sops-age-secret=age'] })],
      'apps/db.yaml': [encryptedSecret, `# Moved.\n${encryptedSecret}`, secret('')],
      'apps/values.yaml': ['replicas: 2\n'],
      'apps/widget.yaml': [await encrypted(widget('data: x'))],
      'apps/kustomization.yaml': [
        { resources: ['db.yaml'] },
        { resources: ['../other/db.yaml'] },
        { resources: ['db.yaml', '../other/db.yaml'], patches: [{ path: 'p.yml' }] },
      ],
      'apps/p.yml': [secret('stringData:\n  password: clear\n')],
      'other/db.yaml': [encryptedSecret],
      'crds/widget.yaml': [widgetCrd],
      '.sourceignore': ['values.yaml\n', 'db.yaml\n'],
      '.keyloupe.yaml': [
        'ignore: [clusters/**]\n',
        `clusters: [{path: clusters/prod, recipients: [${otherKey.recipient}]}]\n`,
      ],
    }).flatMap(([name, all]) => [...all.map(toText), undefined].map((text) => [name, text]));

    const findingsOf = async (repo, paths, shown = {}) => {
      for (const path of paths) {
        const findings = (await repo.check(path))?.findings ?? [];
        shown[path] =
          findings.length > 0
            ? JSON.stringify(findings.map(({ rule, span, related }) => [rule, span, related]))
            : undefined;
      }
      return shown;
    };
    const everything = (repo) => findingsOf(repo, filesToCheck(repo.workspace, '/repo'));
    const property = fc.asyncProperty(
      fc.array(fc.constantFrom(...versions), { minLength: 4, maxLength: 8 }),
      async (edits) => {
        const repo = testWorkspace(fleet({}));
        const shown = await everything(repo);
        for (const [name, text] of edits) {
          if (text === undefined) {
            repo.host.disk.delete(repo.path(name));
            repo.workspace.changedOnDisk(repo.path(name));
          } else repo.write(name, text);
          await findingsOf(repo, affectedBy(repositoryOf(repo), repo.path(name)), shown);
          expect(shown).toEqual(await everything(testWorkspace(Object.fromEntries(repo.host.disk))));
        }
      },
    );
    await fc.assert(property, runs(25));
  });
});

test('a Secret whose kind is in lower case is looked at', async () => {
  const repo = testWorkspace({ 'a.yaml': secret('stringData:\n  a: b\n').replace('Secret', 'secret') });
  expect((await repo.check('a.yaml')).findings).toMatchObject([{ message: expect.stringContaining('write Secret') }]);
});

describe('the listing', () => {
  test('has a folder that cannot be listed reported as not checked, unless it is ignored', async () => {
    const repo = testWorkspace({ 'closed/db.yaml': secret('') });
    const { listDirectory } = repo.host;
    repo.host.listDirectory = (path) => (path === '/repo/closed' ? undefined : listDirectory(path));
    expect(filesToCheck(repo.workspace, '/repo')).toEqual(['/repo/closed']);
    expect(await repo.check('closed')).toMatchObject({
      findings: [],
      notChecked: [expect.stringContaining('This folder cannot be listed')],
    });
    repo.write('.keyloupe.yaml', 'ignore: [closed]\n');
    expect(await repo.check('closed')).toBeUndefined();
  });

  test('vouches for no file that has since become a link to the outside', () => {
    const outside = scratchFolder({ 'a.yaml': 'outside', 'b.yaml': 'outside' });
    const root = scratchFolder({ 'a.yaml': 'inside', 'sub/b.yaml': 'inside' });
    const files = new Files(root, createNodeHost({}));
    expect(files.paths().size).toBe(2);
    for (const [link, target, file] of [
      ['a.yaml', 'a.yaml', 'a.yaml'],
      ['sub', '.', 'sub/b.yaml'],
    ]) {
      rmSync(join(root, link), { recursive: true });
      symlinkSync(join(outside, target), join(root, link));
      files.changedOnDisk(join(root, link));
      expect(files.read(join(root, file))).toBeUndefined();
    }
  });

  test.each([
    ['2', 'sha1'],
    ['4', 'sha1'],
    ['3', 'sha256'],
  ])('holds a tracked file that .gitignore matches, with index version %s and %s', (version, hash) => {
    const long = `${'deep/'.repeat(30)}secret.yaml`;
    const names = ['secret-gone.yaml', 'secret-é.yaml', long, 'secret-planned.yaml'];
    const cwd = scratchFolder({
      '.gitignore': 'secret*\n',
      'secret-local.yaml': '',
      ...Object.fromEntries(names.map((name) => [name, 'a: b\n'])),
    });
    const git = (...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
    git('init', '--quiet', `--object-format=${hash}`);
    git('add', '--force', ...names.slice(0, 3));
    if (version !== '2') git('add', '--force', '--intent-to-add', 'secret-planned.yaml');
    git('update-index', '--index-version', version);
    rmSync(join(cwd, 'secret-gone.yaml'));
    const expected = ['.gitignore', ...names.slice(1, version === '2' ? 3 : 4)].map((name) => join(cwd, name));
    expect([...new Files(cwd, createNodeHost({})).paths()].sort()).toEqual(expected.sort());
  });

  test.each(['', 'DIRC', `DIRC\0\0\0\x04\x7f\0\0\0${'\x7f'.repeat(200)}`])('survives a damaged index: %#', (index) => {
    expect([...repositoryOf(testWorkspace({ '.git/index': index, 'a.yaml': '' })).files.paths()]).toEqual([
      '/repo/a.yaml',
    ]);
  });
});
