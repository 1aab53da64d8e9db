import { execFileSync } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse } from '../../server/src/document';
import { Plaintext } from '../../server/src/keys';
import { decodeCiphertext, decryptFor, encryptFor, paasObjectsIn } from '../../server/src/schemes/paas';
import { testWorkspace } from './workspace';

export const fixture = (name) => readFileSync(new URL(`../fixtures/paas/${name}`, import.meta.url), 'utf8');

const pair = (bits) => {
  const privatePem = fixture(`test-${bits}.key.pem`);
  return { privatePem, publicPem: fixture(`test-${bits}.pub.pem`), key: createPrivateKey(privatePem) };
};
/** The operator's key in most tests, since it is the quicker one. */
export const small = pair(2048);
export const large = pair(4096);

export const URL_A = 'ssh://git@git.example.com/team/shared.git';
export const URL_B = 'ssh://git@git.example.com/team/other.git';

export const cipher = (text, name = 'my-paas', { key } = small) => encryptFor(key, name, new Plaintext(text));
export const opened = (text, name = 'my-paas', { key } = small) =>
  decryptFor(key, name, decodeCiphertext(text))?.text();

/** The plaintext of every secret in a YAML text; undefined for one that does not open. */
export const openedIn = (text, name, keys) =>
  paasObjectsIn(parse('a.yaml', text)).flatMap(({ secrets }) => secrets.map((one) => opened(one.text, name, keys)));

const head = (kind, version) => `apiVersion: cpet.belastingdienst.nl/${version}\nkind: ${kind}\nmetadata:\n`;
export const paas = (spec, name = 'my-paas', version = 'v1alpha2') =>
  `${head('Paas', version)}  name: ${name}\nspec:\n${spec}`;
export const paasNs = (spec, namespace = 'my-paas-argocd', version = 'v1alpha2') =>
  `${head('PaasNS', version)}  name: jobs\n  namespace: ${namespace}\nspec:\n${spec}`;
export const secrets = (value, url = URL_A) => `  secrets:\n    ${url}: ${value}\n`;
export const nested = (section, name, body) => `  ${section}:\n    ${name}:\n${body.replace(/^(?=.)/gm, '    ')}`;

export const configured = (extra = '') => ({
  '.keyloupe.yaml': `paas:\n  - path: '**'\n    publicKey: keys/paas.pub\n${extra}`,
  'keys/paas.pub': small.publicPem,
});
export const PRIVATE_KEY = { '/keys/paas.pem': small.privatePem };
export const HOLDS_KEYS = { environment: { KEYLOUPE_KEY_FILES: '/keys' } };

/** Someone with the public key alone, and someone with the operator's private key too. */
export const author = (files, options) => testWorkspace({ ...configured(), ...files }, options);
export const administrator = (files, options) => author({ ...PRIVATE_KEY, ...files }, { ...HOLDS_KEYS, ...options });

/** A new key from the real ssh-keygen. */
export function sshKey(...flags) {
  const folder = mkdtempSync(join(tmpdir(), 'keyloupe-test-'));
  const file = join(folder, 'key');
  try {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-a', '1', '-C', 'test', '-f', file, ...flags]);
    const fingerprint = String(execFileSync('ssh-keygen', ['-lf', `${file}.pub`])).split(' ')[1];
    return { text: readFileSync(file, 'utf8'), publicText: readFileSync(`${file}.pub`, 'utf8'), fingerprint };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The web service's documented replies, on loopback. `routes` adds to them, or replaces them; `tls` is a key and certificate. */
export async function webService(routes = {}, tls?) {
  const success = ({ paas: name, secret }) => [200, { paas: name, encrypted: cipher(secret, name), valid: true }];
  const documented = {
    '/v1/encrypt': (body) =>
      body.secret.includes('PRIVATE KEY') ? success(body) : [200, { paas: body.paas, encrypted: '', valid: false }],
    '/v2/encrypt': success,
  };
  const requests = [];
  const answer = async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}');
    requests.push({ method: request.method, route: request.url, body });
    const route = { ...documented, ...routes }[request.url] ?? (() => [404, '404 page not found']);
    const [status, content = '', headers] = route(body, response) ?? [];
    if (status)
      response.writeHead(status, headers).end(typeof content === 'string' ? content : JSON.stringify(content));
  };
  const server = tls ? createTlsServer(tls, answer) : createServer(answer);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`, requests };
}
