import { execFile } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import forge from 'node-forge';
import { expect, it } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { isolatedEnvironment, keyloupe, languageServer } from '../support/cli';
import { cipher, openedIn, paas, paasNs, secrets, small, URL_A, webService } from '../support/paas';
import { scratchFolder } from '../support/tools';

it('generates a pair, rekeys past a bad value, renames and previews', { timeout: 180_000 }, () => {
  const folder = scratchFolder({
    'old.pem': small.privatePem,
    'paas.yaml': paas(`  # kept\n${secrets(cipher('one'))}    stray: ${cipher('x', 'team-b')}\n`),
    'ns.yaml': paasNs(secrets(cipher('two'))),
  });
  const run = (line, options) => keyloupe(folder, line.split(' '), options);
  const read = (name) => readFileSync(join(folder, name), 'utf8');

  expect(run('keys generate paas --out new.key').stdout).toBe(read('new.key.pub'));
  expect(read('new.key.pub')).toContain('BEGIN PUBLIC KEY');
  expect(forge.pki.publicKeyFromPem(read('new.key.pub')).n.bitLength()).toBe(4096);
  if (process.platform !== 'win32') expect(statSync(join(folder, 'new.key')).mode & 0o777).toBe(0o600);
  const fresh = { key: createPrivateKey(read('new.key')) };

  const rekeyed = run('rekey --paas-key new.key.pub --key old.pem --yes');
  expect([rekeyed.status, rekeyed.stdout + rekeyed.stderr]).toEqual([1, expect.stringContaining('stray')]);
  expect(rekeyed.stderr).toMatch(/^Rekeyed 1 file\. Rekeyed only part of 1 file\.$/m);
  expect(openedIn(`${read('paas.yaml')}---\n${read('ns.yaml')}`, 'my-paas', fresh)).toEqual(['one', undefined, 'two']);
  expect(read('paas.yaml')).toContain('# kept');

  expect(run('set paas.yaml stray --paas-key new.key.pub', { input: 'mended' }).status).toBe(0);
  expect(run('rename paas.yaml metadata.name shop --key new.key').status).toBe(0);
  const { items } = JSON.parse(run('preview paas.yaml --key new.key --output-type json').stdout);
  expect(items.map(({ metadata, stringData }) => `${metadata.namespace} ${stringData.sshPrivateKey}`)).toEqual([
    'shop-jobs two',
    'shop-jobs mended',
  ]);
});

it('encrypts through the web service of the settings', { timeout: 60_000 }, async () => {
  const { url } = await webService();
  const folder = scratchFolder({ 'paas.yaml': paas(secrets('typed-in-clear', URL_A)) });
  const server = await languageServer(folder, { settings: { paasUrl: url } });
  await server.open('paas.yaml');
  expect(await server.run('encryptSelection', 'paas.yaml', ['typed-in-clear'])).toEqual({ ok: true });
  expect(openedIn(server.text('paas.yaml'))).toEqual(['typed-in-clear']);
});

it('sends a secret over HTTPS only to a server whose certificate is trusted', { timeout: 60_000 }, async () => {
  const certificate = forge.pki.createCertificate();
  const subject = [{ name: 'commonName', value: 'paas' }];
  certificate.publicKey = forge.pki.publicKeyFromPem(small.publicPem);
  certificate.serialNumber = '01';
  certificate.validity.notBefore = new Date(Date.now() - 3_600_000);
  certificate.validity.notAfter = new Date(Date.now() + 3_600_000);
  certificate.setSubject(subject);
  certificate.setIssuer(subject);
  certificate.setExtensions([{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }]);
  certificate.sign(forge.pki.privateKeyFromPem(small.privatePem), forge.md.sha256.create());
  const cert = forge.pki.certificateToPem(certificate);

  const { url, requests } = await webService({}, { key: small.privatePem, cert });
  const folder = scratchFolder({ 'ca.pem': cert, 'paas.yaml': paas(secrets('typed-in-clear')) });
  // The service runs in this process, which must not block.
  const encrypt = (env?) =>
    promisify(execFile)(process.execPath, [CLI, 'encrypt', 'paas.yaml', '--paas-url', url], {
      cwd: folder,
      env: isolatedEnvironment(env),
    });
  await expect(encrypt()).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
  expect(requests).toEqual([]);
  expect(openedIn((await encrypt({ NODE_EXTRA_CA_CERTS: 'ca.pem' })).stdout)).toEqual(['typed-in-clear']);
});
