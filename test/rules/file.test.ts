import { describe, expect, it } from 'vitest';
import { RULES } from '../../server/src/rules';
import { check, mark } from '../support/check';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const sound = await encrypted(secret('stringData:\n  password: tulip\n'));
const findingsOf = async (name, content) => (await testWorkspace({ [name]: content }).check(name))?.findings ?? [];

describe('file-unreadable', () => {
  it.each([
    ['a tab', sound.replace('  password', '\tpassword'), /tab/],
    ['a duplicate key', sound.replace('kind: Secret', 'kind: Secret\nkind: Secret'), /twice/],
    ['an open bracket', sound.replace('name: db', 'name: [db'), /not closed/],
    ['a cut inside a quoted value', sound.slice(0, sound.indexOf('Z"')), /cut short/],
    ['Latin-1', Buffer.from(`# caf\xe9\n${sound}`, 'latin1'), /not valid UTF-8/],
    ['UTF-16 without a mark', Buffer.from(sound, 'utf16le'), /UTF-16/],
    ['deep nesting', `${sound}deep: ${'['.repeat(500)}${']'.repeat(500)}\n`, /nested more than/],
  ])('names %s', async (_, content, cause) => {
    expect(await findingsOf('a.yaml', content)).toMatchObject([
      { rule: 'file-unreadable', message: expect.stringMatching(cause) },
    ]);
  });

  it('does not quote a password that broke the syntax', async () => {
    for (const value of ['*tulip', '"tulip\\q"', '@tulip', 'tulip: x: y']) {
      const [finding] = await findingsOf('a.yaml', secret(`stringData:\n  password: ${value}\n`));
      expect(finding.rule).toBe('file-unreadable');
      expect(finding.message).not.toContain('tulip');
    }
  });

  it("leaves other tools' files alone", async () => {
    await check({
      'broken.yaml': 'kind: Deployment\nspec: [\n',
      'chart/Chart.yaml': 'name: x\n',
      'chart/templates/secret.yaml': secret('stringData:\n  password: {{ .Values.x }}\n{{- end }}\n'),
      'db.sops.yaml.j2': secret('stringData:\n  password: tulip\n'),
      'role/secret.yaml': secret('stringData:\n  password: {{ pw }}\n'),
      'empty.yaml': '',
    });
  });
});

it('merge-conflict is reported once, in place of the syntax errors', async () => {
  const text = sound.replace(/( {2}lastmodified.*\n)/, '<<<<<<< HEAD\n$1=======\n$1>>>>>>> other\n');
  await check({ 'a.yaml': mark(text, '<<<<<<< HEAD', 'merge-conflict') }, { applyFixes: false });
});

it('keyloupe-config-invalid', async () => {
  await check({
    '.keyloupe.yaml': `rules:
  secret-plaintxt: off
# ^^^^^^^^^^^^^^^ keyloupe-config-invalid
  sops-malformed: never
#                 ^^^^^ keyloupe-config-invalid
ignore: archive
#       ^^^^^^^ keyloupe-config-invalid
`,
  });
});

it('a rule that crashes costs only its own findings, and leaks nothing', async () => {
  const rule = RULES.find(({ id }) => id === 'secret-invalid');
  const original = rule.check;
  rule.check = () => JSON.parse('tulip');
  try {
    const { findings, notChecked } = await testWorkspace({
      'a.yaml': secret('stringData:\n  password: tulip\n'),
    }).check('a.yaml');
    expect(findings.map((finding) => finding.rule)).toEqual(['secret-plaintext']);
    expect(notChecked.join()).toMatch(/secret-invalid failed with SyntaxError/);
    expect(notChecked.join()).not.toContain('tulip');
  } finally {
    rule.check = original;
  }
});

it('says so in the check of one file when the configuration above it does not parse', async () => {
  const remarksWith = async (config) =>
    (await testWorkspace({ '.keyloupe.yaml': config, 'apps/a.yaml': sound }).check('apps/a.yaml')).notChecked.join();
  expect(await remarksWith('rules: [\n')).toContain('.keyloupe.yaml cannot be read');
  expect(await remarksWith('rules: {}\n')).not.toContain('.keyloupe.yaml');
});
