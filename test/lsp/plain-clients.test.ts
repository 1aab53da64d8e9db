import { expect, it } from 'vitest';
import { editorPrompts } from '../../server/src/lsp/prompts';
import { ownSection, readSettings } from '../../server/src/lsp/settings';
import { languageServer } from '../support/cli';
import { scratchFolder, writeFiles } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

it.each([
  { keyloupe: { hover: { values: 'mask' } } },
  { keyloupe: { 'hover.values': 'mask' } },
  { 'keyloupe.hover.values': 'mask' },
  { hover: { values: 'mask' } },
])('reads pushed settings of the form %j', (pushed) => {
  expect(readSettings({}, ownSection(pushed)).hover.values).toBe('mask');
});

it('keeps a pushed mask when the client later pushes another section', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'a.yaml': await encrypted(secret('stringData:\n  password: Wren-4471\n')) });
  const server = await languageServer(folder, { capabilities: { workspace: { configuration: false } } });
  await server.open('a.yaml');
  expect(JSON.stringify(await server.hover('a.yaml', 'ENC['))).toContain('Wren');
  for (const settings of [{ keyloupe: { hover: { values: 'mask' } } }, { yaml: {} }, null]) {
    await server.connection.sendNotification('workspace/didChangeConfiguration', { settings });
    const hover = JSON.stringify(await server.hover('a.yaml', 'ENC['));
    expect(hover).toContain('password');
    expect(hover).not.toContain('Wren');
  }
});

it('gets a mask that the editor loaded before the server had registered for changes', async () => {
  const folder = scratchFolder({ 'a.yaml': await encrypted(secret('stringData:\n  password: Wren-4471\n')) });
  const workspace = { configuration: true, didChangeConfiguration: { dynamicRegistration: true } };
  const server = await languageServer(folder, { capabilities: { workspace } });
  let [settings, onPull] = [{}, undefined];
  const nextPull = () => new Promise((resolve) => (onPull = resolve));
  const firstPull = nextPull();
  server.connection.onRequest('workspace/configuration', () => (onPull(), [settings]));
  await new Promise((resolve) =>
    server.connection.onRequest('client/registerCapability', async () => {
      await firstPull;
      settings = { hover: { values: 'mask' } };
      resolve(nextPull());
    }),
  );
  await server.open('a.yaml');
  expect(await server.hover('a.yaml', 'ENC[')).toContain('The value is hidden');
});

it('tells a client that cannot offer a choice what to do instead', async () => {
  const connection = { onRequest() {}, sendRequest: () => Promise.reject(new Error('Method not found')) };
  const asking = editorPrompts(connection, false).choose({ message: 'For whom?', unattended: 'Pass --age.' }, ['Me']);
  await expect(asking).rejects.toMatchObject({ code: 'unattended', remedy: expect.stringContaining('Pass --age.') });
});
