// Key holders for real sops to talk to: all on loopback or in a scratch folder, and all ended with the running test.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { findTool } from '../../scripts/tools.mjs';
import { runTool, scratchFolder } from '../support/tools';

/** Real sops and the built CLI side by side in one folder, with no key but those in `env`. Neither blocks the test. */
export function bothTools(files, env = {}) {
  const folder = scratchFolder(files);
  const temporary = scratchFolder();
  const base = {
    PATH: `${dirname(findTool('sops'))}:${process.env.PATH}`,
    HOME: scratchFolder(),
    TMPDIR: temporary,
    SOPS_DISABLE_VERSION_CHECK: '1',
    ...env,
  };
  const run = (program, args, { env: extra, input } = {}) =>
    new Promise((resolve) => {
      const child = execFile(program, args, { cwd: folder, env: { ...base, ...extra } }, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => undefined).end(input);
    });
  return {
    folder,
    temporary,
    env: base,
    sops: (args, options) => run(findTool('sops'), args, options),
    keyloupe: (args, options) => run(process.execPath, [CLI, ...args], options),
  };
}

export function gnupg() {
  const env = { GNUPGHOME: scratchFolder() };
  onTestFinished(() => void spawnSync('gpgconf', ['--homedir', env.GNUPGHOME, '--kill', 'gpg-agent']));
  const generate = [
    '--batch',
    '--passphrase',
    '',
    '--quick-generate-key',
    'platform-team',
    'future-default',
    'default',
  ];
  expect(runTool('gpg', generate, { env }).status).toBe(0);
  const [, fingerprint] = /^fpr:+(\w+)/m.exec(runTool('gpg', ['--list-keys', '--with-colons'], { env }).stdout);
  return { env, fingerprint };
}

/** Answers with `answer(request, body)`, a status and a JSON body. */
export async function loopbackServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    requests.push({ url: request.url, headers: request.headers, body });
    const [status, json] = await answer(request, body);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { address: `http://127.0.0.1:${server.address().port}`, requests, stop };
}

export async function vaultDevServer() {
  const { address, stop } = await loopbackServer(() => [404, {}]);
  await stop();
  const token = randomUUID();
  const child = spawn(findTool('vault'), ['server', '-dev', '-dev-no-store-token'], {
    env: {
      PATH: process.env.PATH,
      HOME: scratchFolder(),
      VAULT_DEV_LISTEN_ADDRESS: new URL(address).host,
      VAULT_DEV_ROOT_TOKEN_ID: token,
    },
    stdio: 'ignore',
  });
  onTestFinished(async () => void (child.kill('SIGKILL') && (await once(child, 'exit'))));
  const post = async (path, body) => {
    const options = { method: 'POST', headers: { 'x-vault-token': token }, body: JSON.stringify(body) };
    expect((await fetch(`${address}/v1/${path}`, options)).ok).toBe(true);
  };
  await vi.waitFor(() => post('sys/mounts/teams/transit', { type: 'transit' }), { timeout: 120_000, interval: 250 });
  await post('teams/transit/keys/apps', {});
  return { address, uri: `${address}/v1/teams/transit/keys/apps`, env: { VAULT_TOKEN: token } };
}

/** Speaks enough of the AWS KMS API, and sets all that keeps sops from asking anything else. */
export async function kmsStandIn() {
  const held = new Map();
  const server = await loopbackServer((request, body) => {
    const { Plaintext, CiphertextBlob, EncryptionContext = {} } = JSON.parse(body);
    const context = JSON.stringify(Object.entries(EncryptionContext).sort());
    if (request.headers['x-amz-target'] === 'TrentService.Encrypt') {
      const blob = btoa(randomUUID());
      held.set(blob + context, Plaintext);
      return [200, { CiphertextBlob: blob }];
    }
    const key = held.get(CiphertextBlob + context);
    return key ? [200, { Plaintext: key }] : [400, { __type: 'InvalidCiphertextException' }];
  });
  const env = {
    AWS_ENDPOINT_URL: server.address,
    AWS_ENDPOINT_URL_KMS: server.address,
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    // Whatever ignored the endpoint would still come here, as a proxy request that is refused.
    HTTPS_PROXY: server.address,
    HTTP_PROXY: server.address,
  };
  return { ...server, env, arn: 'arn:aws:kms:eu-west-1:111122223333:key/test' };
}
