// The encrypted test files of fluxcd/kustomize-controller, read where they lie.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { leavesOf, parse } from '../../server/src/document';
import { keyloupe } from '../support/cli';
import { describeWith, runTool } from '../support/tools';

const folder = resolve(process.env.KEYLOUPE_PUBLIC_VECTORS);
const keyFiles = ['age.txt', 'age-global.txt', 'age-pq.txt'].map((name) => join(folder, 'keys', name));
const keyFlags = keyFiles.flatMap((file) => ['--key', file]);
const files = readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1))
  .filter((file) => /recipient"?[:=] ?"?age1/.test(readFileSync(join(folder, file), 'utf8')));

const values = (name, text) => leavesOf(parse(name, text)).map(({ path, scalar }) => [...path, scalar.value]);

describeWith(['sops'], "Flux's test files", () => {
  it('include every format that Flux tests, and a post-quantum key', () => {
    expect(files).toEqual(
      expect.arrayContaining(['algorithms/age.yaml', 'algorithms/age-pq.yaml', 'envs/env.env', 'files/file.txt']),
    );
  });

  it.each(files)('%s opens as it does with sops', (file) => {
    const env = { SOPS_AGE_KEY: keyFiles.map((key) => readFileSync(key, 'utf8')).join('\n') };
    const strict = runTool('sops', ['decrypt', file], { cwd: folder, env });
    expect(keyloupe(folder, ['decrypt', file, ...keyFlags]).status).toBe(strict.status === 0 ? 0 : 2);

    const theirs = runTool('sops', ['decrypt', '--ignore-mac', file], { cwd: folder, env });
    const ours = keyloupe(folder, ['decrypt', '--ignore-mac', file, ...keyFlags]);
    expect([ours.status, theirs.status]).toEqual([0, 0]);
    if (file.endsWith('.yaml')) expect(values(file, ours.stdout)).toEqual(values(file, theirs.stdout));
    else expect(ours.stdout).toBe(theirs.stdout);
  });

  it('a PGP file is checked without a key, and raises nothing', () => {
    const { findings, notChecked } = JSON.parse(
      keyloupe(folder, ['check', 'algorithms/pgp.yaml', '--format', 'json']).stdout,
    );
    expect(findings).toEqual([]);
    expect(notChecked.map(({ file }) => file)).toContain('algorithms/pgp.yaml');
  });
});
