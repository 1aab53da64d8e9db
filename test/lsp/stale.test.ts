import { describe, expect, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver';
import { languageServer } from '../support/cli';
import { scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

/** A server whose requests all wait for the settings, until `release` sends them. */
async function waitingServer(method) {
  const server = await languageServer(scratchFolder({ 'a.yaml': await encrypted(secret('stringData:\n  a: b\n')) }));
  await server.open('a.yaml');
  await server.diagnostics('a.yaml');
  let send;
  const settings = new Promise((resolve) => (send = resolve));
  server.connection.onRequest('workspace/configuration', () => settings);
  await server.connection.sendNotification('workspace/didChangeConfiguration', { settings: null });
  const range = server.rangeOf('a.yaml', 'a: ENC');
  const params = { textDocument: { uri: server.uriOf('a.yaml') }, position: range.end, range, context: {} };
  const ask = ({ token } = new CancellationTokenSource()) =>
    server.connection.sendRequest(`textDocument/${method}`, params, token).then(
      () => 'answered',
      ({ code }) => code,
    );
  return { server, ask, release: () => send([{}]) };
}

describe.each(['hover', 'codeLens', 'codeAction', 'completion'])('%s', (method) => {
  test('is dropped when it is cancelled, or when its file changes before its turn', async () => {
    const { server, ask, release } = await waitingServer(method);
    const outdated = ask();
    await server.change('a.yaml', `${server.text('a.yaml')}\n`);
    const source = new CancellationTokenSource();
    const [cancelled, wanted] = [ask(source), ask()];
    source.cancel();
    // Messages are handled in order, so by this answer the server has seen all of the above.
    await server.connection.sendRequest('keyloupe/unknown').catch(() => undefined);
    release();
    expect(await Promise.all([outdated, cancelled, wanted])).toEqual([
      LSPErrorCodes.ContentModified,
      LSPErrorCodes.RequestCancelled,
      'answered',
    ]);
  });
});

test('a scan of many files shows progress, and ends it', async () => {
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`${index}.yaml`, 'a: b\n']));
  const server = await languageServer(scratchFolder(files), { capabilities: { window: { workDoneProgress: true } } });
  await server.until(() => server.progress.includes('end'));
  expect(server.progress[0]).toBe('begin');
});
