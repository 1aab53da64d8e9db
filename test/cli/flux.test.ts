import { expect, test } from 'vitest';
import { keyloupe } from '../support/cli';
import { encryptedSecret, fleet } from '../support/flux';
import { myKey } from '../support/keys';
import { scratchFolder } from '../support/tools';

const input = `${encryptedSecret.replace('kind: Secret', 'kind: Secret\ntpye: Opaque')}---\napiVersion: example.org/v1\nkind: Widget\nmetadata: {name: a}\n`;

test('check - names the object, lists what it has no schema for, and exits 1', () => {
  const { status, stdout } = keyloupe(scratchFolder(), ['check', '-'], { input });
  expect(status).toBe(1);
  expect(stdout).toContain('<stdin>:3:1: error: Secret db: tpye is not a field; write type. [schema-invalid]');
  expect(stdout).toContain('<stdin>: not checked: Widget a was not validated');
});

test('check - fails when the build before it printed nothing', () => {
  expect(keyloupe(scratchFolder(), ['check', '-'], { input: '' })).toMatchObject({ status: 2, stdout: '' });
});

test('SARIF and GitHub annotations carry a finding to its Kustomization', () => {
  const cwd = scratchFolder({ ...fleet({}), '.git/HEAD': '' });
  const [result] = JSON.parse(keyloupe(cwd, ['check', 'apps', '--format', 'sarif']).stdout).runs[0].results;
  const uriOf = ([{ physicalLocation }]) => physicalLocation.artifactLocation.uri;
  expect([result.ruleId, uriOf(result.locations), uriOf(result.relatedLocations)]).toEqual([
    'flux-decryption-missing',
    'apps/db.yaml',
    'clusters/prod/apps.yaml',
  ]);
  expect(keyloupe(cwd, ['check', 'clusters', '--format', 'github']).stdout).toMatch(
    /^::error file=clusters\/prod\/apps.yaml,line=7,.*title=flux-decryption-missing::/,
  );
});

test('keys secret does not echo a key that was given in place of its file', () => {
  const { status, stdout, stderr } = keyloupe(scratchFolder(), ['keys', 'secret', myKey.identity]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).not.toContain('AGE-SECRET-KEY');
});
