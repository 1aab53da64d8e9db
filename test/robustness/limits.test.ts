import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../server/src/document';
import { UserError } from '../../server/src/user-error';
import { paas, secrets } from '../support/paas';
import { controller, sealedSecret } from '../support/sealed';
import { scratchFolder } from '../support/tools';
import { secret } from '../support/workspace';
import { capped, checkCapped, lines, repositoryWith, SAMPLES, SETUP } from './support';

/** Sorts last, so its finding shows that the check went on to the end. */
const LAST = { 'zz.yaml': secret('stringData:\n  password: tulip\n') };
const ALIAS_BOMB = `a0: &a0 x\n${lines(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`;
const MERGE_BOMB = `a0: &a0 {k: v}\n${lines(40, (at) => `a${at + 1}: &a${at + 1} {<<: [*a${at}, *a${at}]}`)}`;
const DEEP = `a: ${'['.repeat(100_000)}${']'.repeat(100_000)}\n`;

const filesOf = (entries, pattern) =>
  entries.filter(({ message, reason }) => pattern.test(message ?? reason)).map(({ file }) => file);

function checkToTheEnd(folder, args, options) {
  const report = checkCapped(folder, args, options);
  expect(report.findings).toContainEqual(expect.objectContaining({ file: 'zz.yaml', rule: 'secret-plaintext' }));
  expect(filesOf(report.notChecked, /report this bug/)).toEqual([]);
  return report;
}

it('reports a huge YAML file, and takes no other huge file for an error', () => {
  const huge = ['big.sops.bin', 'big.yaml', 'disk.img', 'dump.json'];
  const folder = scratchFolder({ ...LAST, ...Object.fromEntries(huge.map((name) => [name, ''])) });
  for (const name of huge) truncateSync(join(folder, name), LIMITS.fileBytes + 1);
  const { findings, notChecked } = checkToTheEnd(folder);
  expect(filesOf(findings, /64 MiB/)).toEqual(['big.sops.bin', 'big.yaml']);
  expect(filesOf(notChecked, /64 MiB/)).toEqual(['disk.img', 'dump.json']);
  expect(capped(folder, ['decrypt', 'big.yaml'])).toMatchObject({ status: 2, stderr: expect.stringMatching(/64 MiB/) });
});

it('reports a YAML file that it may not read', async () => {
  const repo = repositoryWith(LAST);
  repo.host.readFile = () => {
    throw new UserError('unreadable', 'It cannot be read (EACCES).', '');
  };
  expect((await repo.check('zz.yaml')).findings).toMatchObject([{ message: expect.stringContaining('EACCES') }]);
});

it.each(Object.entries({ 'an alias bomb': ALIAS_BOMB, 'a merge bomb': MERGE_BOMB, 'deep nesting': DEEP }))(
  'refuses %s wherever YAML is read',
  (_, bomb) => {
    const ours = {
      'a/.keyloupe.yaml': bomb,
      'a/.sops.yaml': bomb,
      'a/db.sealed.yaml': SAMPLES['db.sealed.yaml'].text + bomb,
      'a/db.sops.yaml': SAMPLES['db.sops.yaml'].text + bomb,
      'a/kustomization.yaml': bomb,
      'a/paas.yaml': SAMPLES['paas.yaml'].text + bomb,
    };
    const patches = `patches:\n  - {path: patch.yaml, target: {kind: Secret}}\n  - {patch: ${JSON.stringify(bomb)}, target: {kind: Secret}}\n`;
    const folder = scratchFolder({
      ...ours,
      'b/kustomization.yaml': `resources: [db.yaml, other.yaml]\n${patches}`,
      'b/db.yaml': SAMPLES['db.sops.yaml'].text,
      'b/patch.yaml': bomb,
      'b/other.yaml': `kind: ConfigMap\ndata: {}\n${bomb}`,
      ...LAST,
    });
    const { findings, notChecked } = checkToTheEnd(folder, ['--decrypt']);
    expect(filesOf(findings, /Keyloupe's limit/)).toEqual(Object.keys(ours));
    expect(filesOf(notChecked, /Keyloupe's limit/)).toContain('b/other.yaml');
  },
);

it('ends kustomizations that include themselves, and overlays or patches that multiply', () => {
  const overlay = (at) => [`o${at + 1}/kustomization.yaml`, `resources: [../o${at}, ../o${at}/.]\nnamePrefix: p-\n`];
  const copy = (at) => `      - {op: copy, from: /spec, path: /spec/c${at}}`;
  const folder = scratchFolder({
    'loop/kustomization.yaml': 'resources: [., ../loop]\n',
    'o0/kustomization.yaml': 'resources: [db.yaml]\n',
    'o0/db.yaml': SAMPLES['db.sops.yaml'].text,
    ...Object.fromEntries(Array.from({ length: 40 }, (_, at) => overlay(at))),
    'copies/kustomization.yaml': `resources: [db.yaml]\npatches:\n  - target: {kind: SealedSecret}\n    patch: |\n${lines(60, copy)}`,
    'copies/db.yaml': SAMPLES['db.sealed.yaml'].text,
    ...LAST,
  });
  checkToTheEnd(folder, [], { megabytes: 512 });
});

it.each([
  '{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}',
  '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}',
  '{{ $a := "xx" }}{{ range until 60 }}{{ $a = print $a $a }}{{ end }}{{ $a }}',
])('stops the template %s', (template) => {
  const text = sealedSecret({ a: controller.seal('a') }, { template: `data:\n  b: '${template}'` });
  const folder = scratchFolder({ 'db.yaml': text, 'key.pem': controller.key });
  const { stdout, stderr } = capped(folder, ['preview', 'db.yaml', '--key', 'key.pem']);
  expect(stdout + stderr).toContain('The preview stopped');
});

describe.skipIf(process.platform === 'win32')('what is no ordinary file', () => {
  it('is passed over: link loops, pipes and devices', () => {
    const folder = scratchFolder({
      ...LAST,
      'kustomization.yaml': 'resources: [zz.yaml, pipe.yaml, zero.yaml, self.yaml, sub/up/sub/up]\n',
      'sub/a': '',
    });
    execFileSync('mkfifo', ['pipe.yaml', '.sops.yaml', 'sub/.gitignore', 'sub/.keyloupe.yaml'], { cwd: folder });
    const links = { 'zero.yaml': '/dev/zero', '.gitignore': '/dev/zero', 'self.yaml': 'self.yaml', 'sub/up': '..' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    checkToTheEnd(folder);
    for (const name of ['pipe.yaml', 'zero.yaml', 'self.yaml'])
      expect(capped(folder, ['decrypt', name]).status).toBe(2);
  });

  it('is read only up to a limit when the user names it', () => {
    expect(capped(scratchFolder(), ['redact', '/dev/zero']).stderr).toContain('larger than 256 MiB');
  });
});

it('does not backtrack on globs', () => {
  const glob = `${'*a'.repeat(7)}*b`;
  const folder = scratchFolder({
    '.keyloupe.yaml': `ignore: ["${glob}", "**/*-*-*/*.{yaml,yml}"]\n`,
    '.gitignore': `${glob}\n`,
    [`${'a'.repeat(200)}.yaml`]: SAMPLES['db.sops.yaml'].text,
    'old/x-y-z/db.yaml': LAST['zz.yaml'],
    ...LAST,
  });
  expect(filesOf(checkToTheEnd(folder).findings, /./)).toEqual(['zz.yaml']);
});

// At this length, a pattern whose cost is quadratic takes far longer than the guard against hangs allows.
it.each([' ', '\n', '\r', ':', '#', '${', '{{', '<path:', '{\n', 'Comment: '])(
  'does not backtrack on a run of %j',
  (unit) => {
    const run = unit.repeat(600_000 / unit.length);
    const quoted = (start = 'x') => JSON.stringify(`${start}${run}! !`);
    const starts = ['', 'x://', 'vault:', '-----BEGIN PRIVATE KEY----- '];
    const folder = scratchFolder({
      ...SETUP,
      'a.yaml': secret(`stringData:\n${lines(starts.length, (at) => `  url${at}: ${quoted(starts[at])}`)}`),
      'a.json': `{${run}"Secret": [`,
      'a.env': `a=${run}x\n${SAMPLES['db.env'].text}`,
      'a.sealed.yaml': sealedSecret({ a: quoted('') }),
      'paas.yaml': paas(secrets(quoted())),
      ...LAST,
    });
    checkToTheEnd(folder);
  },
);

it('the manual states the limits on a file', () => {
  const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
  for (const [name, limit] of Object.entries(LIMITS))
    expect(page).toContain(name.endsWith('Bytes') ? `${limit >> 20} MiB` : limit.toLocaleString('en'));
});
