// sops is a mock here, so that the cloud key types are covered without anything being contacted.
import { bech32 } from '@scure/base';
import { describe, expect, test } from 'vitest';
import { restrictHost } from '../../server/src/host/restricted-host';
import { Keyring, parseKeys, Plaintext } from '../../server/src/keys';
import { unwrapWithAge, wrapWithAge } from '../../server/src/keys/age';
import { sopsFailure } from '../../server/src/keys/sops-errors';
import { ageRecipient, recipientOf } from '../../server/src/schemes/sops';
import { UserError } from '../../server/src/user-error';
import { memoryHost } from '../support/memory-host';

const SHARE = new Plaintext(Buffer.alloc(33, 'share'));
const VAULT = 'https://vault.example.com:8200';
const AZURE = 'https://team.vault.example.com';
const vaultFields = { vault_address: VAULT, engine_path: 'transit', key_name: 'k' };
const recipient = (type, fields) => recipientOf(type, new Map(Object.entries(fields)));
const wrapped = (type, fields, enc = 'wrapped') => ({ ...recipient(type, { ...fields, enc }), enc });

/** `sops` acts as `updatekeys` would for a provider whose one entry is `entry`, and that holds `SHARE`. */
function setUp({ entry, environment, answers, sops, ...options } = {}) {
  const calls = [];
  const updateKeys = async (stub, group, { SOPS_AGE_KEY }) => {
    if (!SOPS_AGE_KEY) return { age: [{ enc: await wrapWithAge(group.age[0], SHARE) }] };
    const { keys } = await parseKeys(new Plaintext(SOPS_AGE_KEY));
    expect((await unwrapWithAge(stub.age[0].enc, keys)).equals(SHARE)).toBe(true);
    return entry;
  };
  const run = async (program, args, runOptions) => {
    const [config, stub] = [args[1], args.at(-1)].map((path) => JSON.parse(host.disk.get(path)));
    const [group] = config.creation_rules[0].key_groups;
    calls.push({ program, args, group, stub: stub.sops, ...runOptions });
    if (sops) return sops();
    host.disk.set(args.at(-1), JSON.stringify({ sops: await updateKeys(stub.sops, group, runOptions.environment) }));
    return { status: 0, stdout: Buffer.of(), stderr: '' };
  };
  const host = memoryHost({}, { environment, answers, run });
  const keyOptions = () => ({ files: [], filesOrigin: '', baseFolder: '/repo', ...options });
  const keyring = new Keyring(host, keyOptions);
  const reason = async (key) => (await keyring.interactive.unwrap([key])).attempts?.[0].reason;
  return { host, keyring, keyOptions, calls, reason };
}

const ARN = 'arn:aws:kms:eu-west-1:111122223333:alias/apps';
const kms = { arn: ARN, role: 'arn:aws:iam::111122223333:role/apps', aws_profile: 'prod' };
const gcp = { resource_id: 'projects/p/locations/global/keyRings/r/cryptoKeys/k' };
const huawei = { key_id: 'tr-west-1:0123-abcd' };

describe.each([
  ['kms', kms, 'aws-kms', { kms: [kms] }],
  ['gcp_kms', gcp, 'gcp-kms', { gcp_kms: [gcp] }],
  ['hckms', huawei, 'huawei-kms', { hckms: [huawei] }],
  [
    'azure_kv',
    { vault_url: AZURE, name: 'k', version: '1' },
    AZURE,
    { azure_keyvault: [{ vaultUrl: AZURE, key: 'k', version: '1' }] },
  ],
  ['hc_vault', vaultFields, VAULT, { hc_vault: [`${VAULT}/v1/transit/keys/k`] }],
])('%s', (type, fields, name, group) => {
  test('is never used by the ready view, or without consent', async () => {
    const { keyring, calls, host, reason } = setUp();
    expect((await keyring.ready.unwrap([wrapped(type, fields)])).key).toBeUndefined();
    await expect(keyring.ready.wrap(recipient(type, fields), SHARE)).rejects.toMatchObject({ code: 'unsupported-key' });
    expect(host.asked).toEqual([]);
    expect(await reason(wrapped(type, fields))).toContain(`--allow ${name}`);
    await expect(keyring.interactive.wrap(recipient(type, fields), SHARE)).rejects.toThrow(`--allow ${name}`);
    expect(calls).toEqual([]);
  });

  test('wraps and unwraps a share, with no secret in the stub or the arguments', async () => {
    const entry = { [type]: [{ ...fields, enc: 'wrapped' }] };
    const { keyring, calls, host } = setUp({ entry, allow: [name], sopsPath: '~/bin/sops' });
    const result = await keyring.interactive.wrap(recipient(type, fields), SHARE);
    expect(result).toEqual(wrapped(type, fields));
    keyring.forget();
    const { key } = await keyring.interactive.unwrap([result]);
    expect(key.equals(SHARE)).toBe(true);
    expect((await keyring.ready.unwrap([result])).key).toBe(key);
    expect(calls).toMatchObject([{ program: '/home/user/bin/sops', group, timeoutSeconds: 120 }, { stub: entry }]);
    const exposed = JSON.stringify(calls.map(({ args, stub, group }) => [args, stub, group]));
    for (const secret of ['AGE-SECRET-KEY', 'shareshare', SHARE.bytes().toString('base64')])
      expect(exposed).not.toContain(secret);
    expect(host.disk.size).toBe(0);
  });
});

test('an Azure key without a version gets the one that sops found', async () => {
  const fields = { vault_url: AZURE, name: 'k' };
  const { keyring } = setUp({ entry: { azure_kv: [{ ...fields, version: '7', enc: 'e' }] }, allow: [AZURE] });
  expect((await keyring.interactive.wrap(recipient('azure_kv', fields), SHARE)).id).toBe(`${AZURE}/keys/k/7`);
});

describe('consent', () => {
  const key = wrapped('hc_vault', vaultFields);

  test('is asked for once for each address, and outlasts a lock', async () => {
    const { keyring, host, reason, calls } = setUp({ answers: ['Allow', undefined] });
    expect(await reason(key)).toBeUndefined();
    keyring.lock();
    expect(await reason(key)).toBeUndefined();
    const elsewhere = wrapped('hc_vault', { ...vaultFields, vault_address: 'https://other.example.com' }, 'other');
    await expect(reason(elsewhere)).rejects.toMatchObject({ code: 'cancelled' });
    expect(host.asked.map(({ message }) => /token to (.*)\?/.exec(message)[1])).toEqual([
      VAULT,
      'https://other.example.com',
    ]);
    expect(calls).toHaveLength(2);
  });

  test('that is refused is not asked for again during one command, which goes on', async () => {
    const { host, reason } = setUp({ answers: [undefined], oneCommand: true });
    for (const enc of ['a', 'b']) expect(await reason(wrapped('hc_vault', vaultFields, enc))).toContain('your consent');
    expect(host.asked).toHaveLength(1);
  });

  test.each([
    [{ KEYLOUPE_ALLOW: `aws-kms, ${VAULT}/` }, true],
    [{ SOPS_HC_VAULT_ALLOWLIST: 'all' }, true],
    [{ SOPS_HC_VAULT_ALLOWLIST: `https://other.example.com,${VAULT}/` }, true],
    [{ SOPS_HC_VAULT_ALLOWLIST: 'https://vault.example' }, false],
    [{ SOPS_HC_VAULT_ALLOWLIST: 'none', KEYLOUPE_ALLOW: VAULT }, false],
    [{ SOPS_HC_VAULT_ALLOWLIST: '', VAULT_ADDR: VAULT }, false],
  ])('under %j is %s', async (environment, given) => {
    const { reason, calls } = setUp({ environment });
    await reason(key);
    expect(calls).toHaveLength(given ? 1 : 0);
  });

  test.each([
    ['hc_vault', { ...vaultFields, vault_address: `${VAULT}@other.example.com` }],
    ['hc_vault', { ...vaultFields, vault_address: '' }],
    ['hc_vault', { ...vaultFields, engine_path: '../sys' }],
    ['hc_vault', { ...vaultFields, key_name: 'k?x' }],
    ['kms', { arn: ARN.replace('eu-west-1', 'example.com/') }],
    ['pgp', { fp: 'team@example.com' }],
  ])('is not even asked for when a %s entry is malformed (%#)', async (type, fields) => {
    const { reason, calls, host } = setUp();
    expect(await reason(wrapped(type, fields))).toContain('not well formed');
    expect([calls, host.asked]).toEqual([[], []]);
  });

  test('for a plugin is asked for only by someone who has an identity for it', async () => {
    const { id, fields } = ageRecipient(bech32.encodeFromBytes('age1yubikey', Buffer.from('key')));
    const entry = { type: 'age', id, fields, enc: 'wrapped' };
    const identity = (name) => ({
      SOPS_AGE_KEY: bech32.encodeFromBytes(`age-plugin-${name}-`, Buffer.of(1)).toUpperCase(),
    });
    expect(await setUp({ environment: identity('tpm') }).reason(entry)).toBe('you do not have this key');
    expect(await setUp({ environment: identity('yubikey') }).reason(entry)).toContain('--allow age-plugin-yubikey');
  });

  test('counts for nothing in Restricted Mode', async () => {
    const { host, keyOptions, calls } = setUp({ allow: [VAULT] });
    const { interactive } = new Keyring(
      restrictHost(host, () => ['/repo']),
      keyOptions,
    );
    expect((await interactive.unwrap([key])).attempts[0].reason).toContain('Restricted Mode');
    await expect(interactive.wrap(key, SHARE)).rejects.toMatchObject({ code: 'untrusted' });
    expect(calls).toEqual([]);
  });
});

describe('when sops fails', () => {
  const pgp = (enc) => wrapped('pgp', { fp: 'AB'.repeat(20) }, enc);

  test('by timing out, one command does not wait for that key again', async () => {
    const sops = () => Promise.reject(new UserError('program-timeout', 'sops did not finish.', ''));
    const { reason, calls, host } = setUp({ sops, oneCommand: true });
    for (const enc of ['a', 'b']) expect(await reason(pgp(enc))).toBe('sops did not finish');
    expect([calls.length, host.disk.size]).toEqual([1, 0]);
  });

  test('by doing nothing, that is no success', async () => {
    expect(await setUp({ sops: () => ({ status: 0, stderr: '' }) }).reason(pgp())).toContain('no key back');
  });

  test('because the keys were locked, it is stopped', async () => {
    const { keyring, reason, calls } = setUp({ sops: () => (keyring.lock(), { status: -1, stderr: '' }) });
    await expect(reason(pgp())).rejects.toMatchObject({ code: 'cancelled' });
    expect(calls[0].signal.aborted).toBe(true);
  });

  test.each([
    ['gcp_kms', 'could not find default\n      | credentials', 'gcloud auth'],
    ['azure_kv', 'DefaultAzureCredential: failed', 'az login'],
    ['kms', 'AccessDeniedException', 'may not use'],
    ['hckms', 'anything else', 'status 128'],
  ])('for %s, its text only picks a reason', (type, stderr, expected) => {
    const reason = sopsFailure(type, 128, `hunter2 ${stderr}`);
    expect(reason).toContain(expected);
    expect(reason).not.toContain('hunter2');
  });
});
