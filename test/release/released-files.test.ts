// Files that a release wrote, with throwaway keys. Every later version must open them: never make them again.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { Drafts } from '../../client/src/edit/drafts';
import { keyCommands } from '../../client/src/key-storage';
import { keyloupe, languageServer } from '../support/cli';
import { scratchFolder } from '../support/tools';

vi.mock('vscode', () => ({ workspace: { isTrusted: true } }));

const RELEASED = 'test/fixtures/released';
const VALUE = 'tulip-é-42';
const FILES = [
  ...['yaml', 'json', 'env', 'ini', 'bin'].map((format) => [`x25519.${format}`, ['x25519.agekey']]),
  ['post-quantum/db.yaml', ['post-quantum.agekey']],
  ['ssh/db.yaml', ['ssh-ed25519']],
  ['key-groups/db.yaml', ['x25519.agekey', 'second-group.agekey']],
  ...['strict', 'namespace-wide', 'cluster-wide'].map((scope) => [`${scope}.sealed.yaml`, ['sealing.key']]),
  ['paas.yaml', ['paas.key']],
];

describe.each(readdirSync(RELEASED).filter((name) => /^\d/.test(name)))('what %s wrote', (version) => {
  const stored = (name) => readFileSync(join(RELEASED, version, name), 'utf8');

  /** A copy, so that this checkout is not taken as the repository. */
  function repository() {
    const folder = scratchFolder();
    cpSync(join(RELEASED, version), folder, { recursive: true });
    return join(folder, 'repository');
  }

  it.each(FILES)('opens: %s', (file, keys) => {
    const { stdout, stderr } = keyloupe(repository(), ['decrypt', file, ...keys.map((key) => `--key=../keys/${key}`)]);
    const holdsValue = [VALUE, Buffer.from(VALUE).toString('base64')].some((form) => stdout.includes(form));
    expect(holdsValue, stderr).toBe(true);
  });

  it('has no finding, in the files or their configuration', () => {
    const { stdout } = keyloupe(repository(), ['check', '--key=../keys', '--format=json']);
    expect(JSON.parse(stdout).findings).toEqual([]);
  });

  it("resumes a draft, with a key from the editor's storage", async () => {
    const secrets = {
      get: async (name) => ({ 'keyloupe.keys.v1': stored('stored-keys.json') })[name],
      onDidChange() {},
    };
    const handlers = {};
    const client = { onRequest: (method, handler) => (handlers[method] = handler) };
    keyCommands({ secrets, subscriptions: [] }, { client });
    const [key] = await handlers['keyloupe/storedKeys']();

    const storage = scratchFolder({ 'drafts/one.json': stored('draft.json') });
    const drafts = new Drafts({ storageUri: { fsPath: storage } });
    const { base, part, draft } = drafts.get(drafts.views()[0]);

    const server = await languageServer(repository(), { env: { SOPS_AGE_KEY: key } });
    const params = { uri: server.uriOf('x25519.yaml'), base, part, draft };
    const { text, edited } = await server.connection.sendRequest('keyloupe/openPlaintext', params);
    expect([text, edited]).toEqual([expect.stringContaining(VALUE), text.replace('tulip', 'unsaved')]);
  });
});
