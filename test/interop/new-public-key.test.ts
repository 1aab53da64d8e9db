import { constants, privateDecrypt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { generateSealingKey } from '../../server/src/schemes/sealed';
import { newClone } from '../support/clone';
import { describeWith, runTool, scratchFolder } from '../support/tools';

const KEYS = Object.fromEntries(
  await Promise.all(
    ['old', 'new', 'lost'].map(async (name) => [name, await generateSealingKey(new Date(Date.now() - 60_000), 2048)]),
  ),
);

describeWith(['kubeseal'], 'keyloupe rekey --cert', () => {
  function controllers() {
    const files = Object.entries(KEYS).flatMap(([name, { key, certificate }]) => [
      [`${name}.key`, key.text()],
      [`${name}.pem`, certificate],
    ]);
    const folder = scratchFolder(Object.fromEntries(files));
    const at = (name) => resolve(folder, name);
    const seal = (controller, value) =>
      runTool('kubeseal', ['--raw', '--cert', at(`${controller}.pem`), '--name', 'db', '--namespace', 'shop'], {
        input: value,
      }).stdout.trim();
    return {
      at,
      unseal: (controller, input) =>
        runTool('kubeseal', ['--recovery-unseal', '--recovery-private-key', at(`${controller}.key`)], { input }),
      sealed: (second) => `# kept
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: { name: db, namespace: shop }
spec:
  encryptedData:
    user: ${seal('old', 'shop')}
    password: ${seal(second, 'tulip')} # kept too
  template:
    data:
      url: "{{ .user }}:{{ .password }}"
`,
    };
  }
  const withoutCiphertext = (text) => text.replace(/[\w+/=]{100,}/g, '');

  it('changes only the ciphertext, leaves a file whole that it cannot finish, and can be run again', () => {
    const { at, sealed, unseal } = controllers();
    const before = { 'a.yaml': sealed('old'), 'mixed.yaml': sealed('lost') };
    const clone = newClone(before);
    clone.commit();
    const rekey = (...args) => clone.cli(['rekey', '--yes', '--cert', at('new.pem'), '--key', at('old.key'), ...args]);

    expect(rekey()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('mixed.yaml: None of your keys opens password.'),
    });
    const after = clone.read('a.yaml');
    expect(clone.read('mixed.yaml')).toBe(before['mixed.yaml']);
    expect(withoutCiphertext(after)).toBe(withoutCiphertext(before['a.yaml']));
    expect(atob(JSON.parse(unseal('new', after).stdout).data.url)).toBe('shop:tulip');
    expect(unseal('old', after).status).not.toBe(0);

    expect(rekey('a.yaml')).toMatchObject({ status: 0, stdout: expect.stringContaining('Taken as done') });
    clone.commit();
    expect(rekey('a.yaml').status).toBe(1);
    expect(rekey('a.yaml', '--key', at('new.key')).status).toBe(0);
    expect(clone.read('a.yaml')).toBe(after);
  });

  it('refuses a file that is no certificate', () => {
    const { at, sealed } = controllers();
    expect(newClone({ 'a.yaml': sealed('old') }).cli(['rekey', '--yes', '--cert', at('new.key')]).status).toBe(2);
  });
});

describe('keyloupe rekey --paas-key', () => {
  const fixture = (name) => resolve('test/fixtures/paas', name);

  /** As the operator does: RSA-OAEP with SHA-512, block by block, labelled with the Paas's name. */
  function decrypt(ciphertext, bits) {
    const key = readFileSync(fixture(`test-${bits}.key.pem`));
    const options = {
      key,
      padding: constants.RSA_PKCS1_OAEP_PADDING,
      oaepHash: 'sha512',
      oaepLabel: Buffer.from('my-paas'),
    };
    const bytes = Buffer.from(ciphertext, 'base64');
    const blocks = Array.from({ length: (8 * bytes.length) / bits }, (_, at) =>
      bytes.subarray((at * bits) / 8, ((at + 1) * bits) / 8),
    );
    return blocks.map((block) => privateDecrypt(options, block)).join('');
  }

  it('moves every value to the new key, and lists them when the old one is missing', () => {
    const before = readFileSync(fixture('paas-v1alpha2.yaml'), 'utf8');
    const clone = newClone({ 'paas.yaml': before });
    const rekey = (...args) => clone.cli(['rekey', '--yes', '--paas-key', fixture('test-2048.pub.pem'), ...args]);
    expect(rekey()).toMatchObject({ status: 1, stdout: expect.stringContaining('shared.git') });
    expect(clone.read('paas.yaml')).toBe(before);

    expect(rekey('--key', fixture('test-4096.key.pem'))).toMatchObject({ status: 0 });
    const values = (text, bits) =>
      Object.values(parse(text.split('\n---')[0]).spec.secrets).map((value) => decrypt(value, bits));
    expect(values(clone.read('paas.yaml'), 2048)).toEqual(values(before, 4096));
    expect(rekey('--key', fixture('test-2048.key.pem'))).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Nothing to rekey.'),
    });
  });
});
