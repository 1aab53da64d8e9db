// The built server over stdio, with a client that is not ours.
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { codeBlock } from '../../server/src/lsp/markdown';
import { pathOf, uriOf } from '../../server/src/lsp/uri';
import { languageServer } from '../support/cli';
import { otherKey, sopsConfig } from '../support/keys';
import { scratchFolder, writeFiles } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const plain = secret('stringData:\n  password: tulip\n');
const sound = await encrypted(plain);
const typed = sound.replace(/password: .*/, 'password: daisy');
const has = (rule) => (diagnostics) => diagnostics.some(({ code }) => code === rule);
const none = (diagnostics) => diagnostics.length === 0;

async function start(files = {}, options = {}) {
  const folder = scratchFolder({ '.sops.yaml': sopsConfig(), 'a.yaml': sound, ...files });
  const server = await languageServer(folder, options);
  await server.open('a.yaml');
  const watched = (name, type) =>
    server.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: [{ uri: server.uriOf(name), type }],
    });
  return { folder, server, watched };
}

describe('diagnostics', () => {
  it('follow typing, and a quick fix removes one', async () => {
    const { server } = await start();
    await server.diagnostics('a.yaml', none);
    await server.change('a.yaml', typed);
    const [diagnostic] = await server.diagnostics('a.yaml', has('sops-plaintext-value'));
    expect(diagnostic.range).toEqual(server.rangeOf('a.yaml', 'daisy'));

    const [fix] = await server.request('textDocument/codeAction', 'a.yaml', {
      range: diagnostic.range,
      context: { diagnostics: [] },
    });
    await server.connection.sendRequest('workspace/executeCommand', fix.command);
    await server.diagnostics('a.yaml', none);
    expect(await server.hover('a.yaml', 'password: ENC')).toContain('daisy');
    expect(server.messages).toEqual([]);
  });

  it('cover closed files, and follow the disk and the configuration', async () => {
    const { server, folder, watched } = await start({ 'x/b.yaml': plain, 'c.yaml': sound });
    await server.diagnostics('x/b.yaml', has('secret-plaintext'));
    rmSync(join(folder, 'x'), { recursive: true });
    await watched('x', 3);
    await server.diagnostics('x/b.yaml', none);

    writeFiles(folder, { 'y/d.yaml': plain, '.sops.yaml': sopsConfig(undefined, [otherKey.recipient]) });
    await watched('y', 1);
    await server.diagnostics('y/d.yaml', has('secret-plaintext'));
    await watched('.sops.yaml', 2);
    expect(await server.diagnostics('c.yaml', has('sops-recipient-drift'))).toHaveLength(1);
  });

  it('wait for a save, or for a command, when the setting says so', async () => {
    const { server } = await start({ 'b.yaml': plain }, { settings: { validate: { run: 'off' } } });
    await server.hover('a.yaml', 'password: ENC');
    expect(server.allDiagnostics()).toEqual([]);
    await server.run('validateWorkspace');
    expect(server.messages).toEqual(['1 problem in this workspace.']);

    server.settings.validate.run = 'onSave';
    await server.connection.sendNotification('workspace/didChangeConfiguration', { settings: null });
    await server.change('a.yaml', typed);
    await server.connection.sendNotification('textDocument/didSave', { textDocument: { uri: server.uriOf('a.yaml') } });
    expect(await server.diagnostics('a.yaml', has('sops-plaintext-value'))).toHaveLength(1);
  });

  it('see the byte order mark that an editor hides, and the fix goes to the disk', async () => {
    const json = await encrypted('{"a": "b"}', { name: 'b.json', rule: '' });
    const { server, folder } = await start({ 'b.json': `\uFEFF${json}` });
    await server.open('b.json');
    const [{ range }] = await server.diagnostics('b.json', has('file-unreadable'));
    const [fix] = await server.request('textDocument/codeAction', 'b.json', { range, context: { diagnostics: [] } });
    await server.connection.sendRequest('workspace/executeCommand', fix.command);
    expect(readFileSync(join(folder, 'b.json'), 'utf8')).toBe(json);
    await server.diagnostics('b.json', none);
  });
});

describe('hovers', () => {
  it('hold no command links for other editors, and no markup from a file', async () => {
    const value = '```\n[x](command:evil)';
    const { server } = await start({
      'a.yaml': await encrypted(`data:\n  "[k](command:evil)": ${JSON.stringify(value)}\n`),
    });
    expect(await server.hover('a.yaml', 'ENC')).toMatch(
      /^\*\*.*\\\[k\\\]\\\(command\\:evil\\\).*\*\*\n\n````text\n```\n\[x\]\(command:evil\)\n````$/,
    );
    expect(codeBlock('a')).toBe('```text\na\n```');
  });

  it('show nothing after a restart with the keys locked', async () => {
    const { server } = await start({}, { options: { locked: true } });
    expect(await server.hover('a.yaml', 'password: ENC')).toMatch(/^(?![^]*tulip)[^]*locked/);
  });

  it('obey the setting from the first request on', async () => {
    const { server } = await start({}, { settings: { hover: { values: 'mask' } } });
    expect(await server.hover('a.yaml', 'password: ENC')).toMatch(/hidden/);
  });
});

describe('commands', () => {
  it('ask through showMessageRequest, and show a failure', async () => {
    const { server } = await start({ 'a.yaml': sound.replace('name: db', 'name: other') }, { answers: [/Sign it/] });
    expect(await server.run('repair', 'a.yaml')).toEqual({ ok: true });
    expect(await server.run('encryptSelection', 'a.yaml', ['name: other'])).toMatchObject({
      ok: false,
      code: 'exposure',
    });
    expect(server.messages).toEqual([expect.stringContaining('approves'), expect.stringContaining('in clear')]);
  });

  it('leave a buffer alone that changed during a prompt', async () => {
    const { server } = await start();
    server.connection.onRequest('keyloupe/askSecret', () =>
      server.change('a.yaml', `# new\n${sound}`).then(() => 'rose'),
    );
    expect(await server.run('setValue', 'a.yaml', ['ENC'])).toMatchObject({ ok: false, code: 'changed' });
    expect(server.text('a.yaml')).toBe(`# new\n${sound}`);
  });
});

it('Restricted Mode has the keyless checks, no key, and no read outside the folder', async () => {
  const outside = scratchFolder({ 'b.yaml': plain });
  const folder = scratchFolder({ 'a.yaml': sound.replace('name: db', 'name: other'), 'c.yaml': plain });
  symlinkSync(join(outside, 'b.yaml'), join(folder, 'b.yaml'));
  const server = await languageServer(folder, { options: { trusted: false } });
  await server.open('a.yaml');
  await server.run('validateWorkspace');
  expect(server.allDiagnostics().map(({ path, code }) => [path, code])).toEqual([
    [join(folder, 'c.yaml'), 'secret-plaintext'],
  ]);
  expect(await server.hover('a.yaml', 'password: ENC')).not.toContain('tulip');
  await expect(server.view('decrypted', 'a.yaml')).rejects.toThrow(/Trust this workspace/);
});

it('each of several folders has its own configuration', async () => {
  const root = scratchFolder({
    'one/.sops.yaml': sopsConfig(),
    'one/a.yaml': sound,
    'two/.sops.yaml': sopsConfig(undefined, [otherKey.recipient]),
    'two/a.yaml': sound,
  });
  const server = await languageServer(root, { folders: [join(root, 'one'), join(root, 'two')] });
  await server.run('validateWorkspace');
  expect(server.allDiagnostics().map(({ path }) => path)).toEqual([join(root, 'two/a.yaml')]);
});

it.each([
  ['file:///c%3A/Users/me/a%20b.yaml', 'c:/Users/me/a b.yaml'],
  ['file:///C:/repo/', 'c:/repo'],
  ['file://server/share/a.yaml', '//server/share/a.yaml'],
  ['file:///repo/%C3%A9%23.yaml', '/repo/é#.yaml'],
])('%s is %s, and back', (uri, path) => {
  expect([pathOf(uri), pathOf(uriOf(path))]).toEqual([path, path]);
});
