import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bech32 } from '@scure/base';
import { expect, test, vi } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { languageServer } from '../support/cli';
import { myKey } from '../support/keys';
import { describeWith, scratchFolder, writeFiles } from '../support/tools';
import { changedLines } from '../support/workspace';
import { bothTools, gnupg, kmsStandIn, loopbackServer, vaultDevServer } from './key-servers';

const PLAIN = 'user: admin\npassword: hunter2\n';
const rule = (fields) => JSON.stringify({ creation_rules: [fields] });
const toolsFor = (fields, env) => bothTools({ '.sops.yaml': rule(fields), 'a.yaml': PLAIN, 'b.yaml': PLAIN }, env);
const read = ({ folder }, name) => readFileSync(join(folder, name), 'utf8');
const done = (stdout) => expect.objectContaining({ status: 0, ...(stdout === undefined ? {} : { stdout }) });

/** sops writes a.yaml, which we read and change; we write b.yaml. sops then reads both. */
async function expectBothWays(tools, flags = []) {
  const { sops, keyloupe } = tools;
  expect(await sops(['encrypt', '-i', 'a.yaml'])).toEqual(done());
  expect(await keyloupe(['decrypt', 'a.yaml', ...flags])).toEqual(done(PLAIN));
  const before = read(tools, 'a.yaml');
  expect(await keyloupe(['set', 'a.yaml', 'password', ...flags], { input: 'changed' })).toEqual(done());
  const changed = changedLines(before, read(tools, 'a.yaml')).map((line) => line.trim().split(':')[0]);
  expect(changed.filter((key) => key !== 'lastmodified')).toEqual(['password', 'mac']);
  expect(await sops(['decrypt', 'a.yaml'])).toEqual(done('user: admin\npassword: changed\n'));

  expect(await keyloupe(['encrypt', '-i', 'b.yaml', ...flags])).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(await sops(['decrypt', 'b.yaml'])).toEqual(done(PLAIN));
  expect((await sops(['updatekeys', '-y', 'b.yaml'])).stderr).toContain('already up to date');
  expect(readdirSync(tools.temporary)).toEqual([]);
}

describeWith(['sops', 'gpg'], 'PGP keys', () => {
  test('work both ways, and say what GnuPG lacks', async () => {
    const { env, fingerprint } = gnupg();
    const tools = toolsFor({ pgp: fingerprint }, env);
    await expectBothWays(tools);

    const stranger = { env: gnupg().env };
    expect((await tools.keyloupe(['decrypt', 'a.yaml'], stranger)).stderr).toContain('does not have this secret key');
    writeFiles(tools.folder, { 'c.env': 'A=1\n' });
    expect((await tools.keyloupe(['encrypt', 'c.env'], stranger)).stderr).toContain('does not have this public key');
    expect(await tools.keyloupe(['encrypt', '-i', 'c.env'])).toEqual(done());
    expect(await tools.sops(['decrypt', 'c.env'])).toEqual(done('A=1\n'));
    const noSops = await tools.keyloupe(['decrypt', 'a.yaml'], { env: { PATH: '/nonexistent' } });
    expect(noSops).toMatchObject({ status: 2, stderr: expect.stringContaining('getsops/sops/releases') });
  });

  test('can be added to a file by rekey, with a new data key too', async () => {
    const { env, fingerprint } = gnupg();
    const tools = toolsFor({ age: myKey.recipient }, env);
    await tools.sops(['encrypt', '-i', 'a.yaml']);
    writeFiles(tools.folder, { '.sops.yaml': rule({ age: myKey.recipient, pgp: fingerprint }) });
    expect(await tools.keyloupe(['rekey', 'a.yaml', '--yes'], { env: { SOPS_AGE_KEY: myKey.identity } })).toEqual(
      done(),
    );
    expect(await tools.sops(['decrypt', 'a.yaml'])).toEqual(done(PLAIN));
    const before = read(tools, 'a.yaml');
    expect(await tools.keyloupe(['rekey', 'a.yaml', '--rotate', '--yes'])).toEqual(done());
    expect(changedLines(before, read(tools, 'a.yaml'))[0]).toMatch(/^user: ENC/);
    expect(await tools.sops(['decrypt', 'a.yaml'])).toEqual(done(PLAIN));
  });

  test('open in an editor only on Unlock, which refreshes it, until it has been idle', async () => {
    const { env, fingerprint } = gnupg();
    const tools = toolsFor({ pgp: fingerprint }, env);
    await tools.sops(['encrypt', '-i', 'a.yaml']);
    const server = await languageServer(tools.folder, {
      env: { ...tools.env, SOPS_AGE_KEY: '' },
      options: { keyloupeClient: true },
      capabilities: { workspace: { configuration: true, codeLens: { refreshSupport: true } } },
    });
    const refreshed = vi.fn(() => null);
    server.connection.onRequest('workspace/codeLens/refresh', refreshed);
    const lenses = async () => (await server.request('textDocument/codeLens', 'a.yaml')).map((l) => l.command.title);
    await server.open('a.yaml', read(tools, 'a.yaml').replace('user:', 'renamed:'));
    expect(await server.diagnostics('a.yaml')).toEqual([]);
    expect(await server.hover('a.yaml', 'password: ENC')).toContain('keyloupe.server.unlock');
    expect(await lenses()).toContain('Unlock');

    refreshed.mockClear();
    expect(await server.run('unlock', 'a.yaml')).toEqual({ ok: true });
    const [finding] = await server.diagnostics('a.yaml', (found) => found.length > 0);
    expect(finding.code).toBe('sops-value-undecryptable');
    expect(await server.hover('a.yaml', 'password: ENC')).toContain('hunter2');
    expect(await lenses()).not.toContain('Unlock');
    expect(refreshed).toHaveBeenCalled();

    server.settings.lockAfterMinutes = 0.001;
    await server.connection.sendNotification('workspace/didChangeConfiguration', { settings: null });
    await server.hover('a.yaml', 'password: ENC');
    await server.until(() => server.notifications.some(({ params }) => params.forgotten));
    await server.diagnostics('a.yaml', (found) => found.length === 0);
    expect(await server.hover('a.yaml', 'password: ENC')).not.toContain('hunter2');
  });
});

describeWith(['sops', 'vault', 'gpg'], 'a Vault dev server', () => {
  test('works both ways, by itself and in a threshold over mixed groups', async () => {
    const vault = await vaultDevServer();
    const tools = toolsFor({ hc_vault_transit_uri: vault.uri }, vault.env);
    await expectBothWays(tools, ['--allow', vault.address]);
    const decrypt = (env) => tools.keyloupe(['decrypt', 'a.yaml'], { env });
    expect(await decrypt({ SOPS_HC_VAULT_ALLOWLIST: vault.address })).toMatchObject({ status: 0 });
    expect((await decrypt({ KEYLOUPE_ALLOW: vault.address, VAULT_TOKEN: 'wrong' })).stderr).toContain('vault login');

    const pgp = gnupg();
    const key_groups = [{ hc_vault: [vault.uri] }, { pgp: [pgp.fingerprint] }, { age: [myKey.recipient] }];
    const mixed = toolsFor({ key_groups, shamir_threshold: 2 });
    const holders = [{ ...vault.env, KEYLOUPE_ALLOW: vault.address }, pgp.env, { SOPS_AGE_KEY: myKey.identity }];
    const having = (...held) => ({
      env: Object.assign({ SOPS_GPG_EXEC: held.includes(1) ? 'gpg' : 'false' }, ...held.map((at) => holders[at])),
    });
    expect(await mixed.sops(['encrypt', '-i', 'a.yaml'], having(0, 1))).toEqual(done());
    expect(await mixed.keyloupe(['encrypt', '-i', 'b.yaml'], having(0, 1))).toEqual(done());
    for (const pair of [having(0, 1), having(0, 2), having(1, 2)]) {
      expect(await mixed.keyloupe(['decrypt', 'a.yaml'], pair)).toEqual(done(PLAIN));
      expect(await mixed.sops(['decrypt', 'b.yaml'], pair)).toEqual(done(PLAIN));
    }
    const alone = await mixed.keyloupe(['decrypt', 'a.yaml'], having(2));
    expect(alone.status).toBe(2);
    expect(alone.stderr).toMatch(/2 of its 3 groups.*\n.*hc_vault .*consent.*\n.*pgp /);
  });
});

describeWith(['sops'], 'an address that a file names', () => {
  /** A file for a Vault that answers sops once, and then as `later` does. */
  async function vaultFile(later) {
    const vault = await loopbackServer((request) =>
      request.url.includes('/encrypt/') ? [200, { data: { ciphertext: 'vault:v1:AAAA' } }] : later(),
    );
    const tools = toolsFor({ hc_vault_transit_uri: `${vault.address}/v1/transit/keys/k` }, { VAULT_TOKEN: 'token' });
    expect(await tools.sops(['encrypt', '-i', 'a.yaml'])).toEqual(done());
    vault.requests.length = 0;
    return { vault, tools };
  }

  test('is not contacted without consent, and its answer is not passed on', async () => {
    const { vault, tools } = await vaultFile(() => [400, { errors: ['server-text'] }]);
    const check = async (flags, env) => {
      const result = await tools.keyloupe(['check', 'a.yaml', '--format', 'json', ...flags], { env });
      expect(result.status).toBe(0);
      return JSON.parse(result.stdout)
        .notChecked.map(({ reason }) => reason)
        .join();
    };
    expect(await check(['--allow', vault.address])).toContain('no key was used');
    expect(await check(['--decrypt'])).toContain(`pass --allow ${vault.address}`);
    expect(await check(['--decrypt', '--allow', vault.address], { SOPS_HC_VAULT_ALLOWLIST: 'none' })).toContain(
      'does not allow',
    );
    expect((await tools.keyloupe(['encrypt', 'b.yaml'])).status).toBe(2);
    expect(vault.requests).toEqual([]);

    const reason = await check(['--decrypt', '--allow', vault.address]);
    expect(reason).toContain('sops failed with status');
    expect(reason).not.toContain('server-text');
    expect(vault.requests.map(({ url }) => url)).toEqual(['/v1/transit/decrypt/k']);
    await vault.stop();
    expect(await check(['--decrypt', '--allow', vault.address], { VAULT_MAX_RETRIES: '0' })).toContain(
      'not be reached',
    );
  });

  test('that hangs can be cancelled in the editor or interrupted, and no stub stays', async () => {
    const { vault, tools } = await vaultFile(() => new Promise(() => undefined));
    const contacted = (times) => vi.waitFor(() => expect(vault.requests).toHaveLength(times), { timeout: 60_000 });
    const capabilities = { window: { workDoneProgress: true } };
    const server = await languageServer(tools.folder, { env: tools.env, capabilities, answers: [/Allow/] });
    let token;
    server.connection.onRequest('window/workDoneProgress/create', (params) => void ({ token } = params));
    const unlocking = server.run('unlock', 'a.yaml');
    await contacted(1);
    expect(server.messages.join()).toContain(`send your Vault token to ${vault.address}?`);
    const [stub] = readdirSync(tools.temporary);
    expect(statSync(join(tools.temporary, stub)).mode & 0o777).toBe(0o700);
    await server.connection.sendNotification('window/workDoneProgress/cancel', { token });
    expect(await unlocking).toMatchObject({ ok: false, code: 'cancelled' });
    expect(readdirSync(tools.temporary)).toEqual([]);

    const args = [CLI, 'decrypt', 'a.yaml', '--allow', vault.address];
    const child = spawn(process.execPath, args, { cwd: tools.folder, env: { ...tools.env, VAULT_MAX_RETRIES: '0' } });
    await contacted(2);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect(readdirSync(tools.temporary)).toEqual([]);
  });
});

describeWith(['sops'], 'AWS KMS, as a stand-in on loopback', () => {
  test('works both ways, with an encryption context', async () => {
    const kms = await kmsStandIn();
    const tools = toolsFor({ key_groups: [{ kms: [{ arn: kms.arn, context: { team: 'platform' } }] }] }, kms.env);
    await expectBothWays(tools, ['--allow', 'aws-kms']);
    expect(kms.requests.every(({ body }) => body.includes('"team":"platform"'))).toBe(true);
    writeFiles(tools.folder, { 'b.yaml': read(tools, 'b.yaml').replace('team: platform', 'team: other') });
    expect((await tools.keyloupe(['decrypt', 'b.yaml', '--allow', 'aws-kms'])).stderr).toContain('key and context');
  });
});

describeWith(['sops'], 'an age plugin', () => {
  // It speaks age's plugin protocol, and "wraps" a file key by copying it.
  const PLUGIN = `#!${process.execPath}
    require('fs').writeFileSync(__filename + '.ran', '');
    let input = '', answered = false;
    process.stdin.on('data', (chunk) => {
      input += chunk;
      if (answered || !input.includes('-> done\\n\\n')) return;
      answered = true;
      const [, step, key] = /-> (wrap-file-key|recipient-stanza 0 toy)\\n(.*)/.exec(input);
      const reply = step === 'wrap-file-key' ? 'recipient-stanza 0 toy' : 'file-key 0';
      process.stdout.write('-> ' + reply + '\\n' + key + '\\n-> done\\n\\n');
    });`;

  test('starts only with consent, and works both ways', async () => {
    const plugin = join(scratchFolder({ 'age-plugin-toy': PLUGIN }), 'age-plugin-toy');
    chmodSync(plugin, 0o755);
    const SOPS_AGE_KEY = bech32.encodeFromBytes('age-plugin-toy-', Buffer.from('identity')).toUpperCase();
    const tools = toolsFor({ age: bech32.encodeFromBytes('age1toy', Buffer.from('recipient')) }, { SOPS_AGE_KEY });
    tools.env.PATH += `:${join(plugin, '..')}`;
    expect((await tools.keyloupe(['encrypt', 'b.yaml'])).stderr).toContain('--allow age-plugin-toy');
    expect(existsSync(`${plugin}.ran`)).toBe(false);
    await expectBothWays(tools, ['--allow', 'age-plugin-toy']);
    expect(existsSync(`${plugin}.ran`)).toBe(true);
  });
});
