import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { languageServer } from '../support/cli';
import { scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const DB = secret('stringData:\n  password: tulip\n');
const EDITED = DB.replace('tulip', 'marble');

async function start(options) {
  const before = await encrypted(DB);
  const folder = scratchFolder({ 'a.yaml': before });
  const connect = async () => {
    const server = await languageServer(folder, options);
    const uri = server.uriOf('a.yaml');
    return { server, send: (name, params) => server.connection.sendRequest(`keyloupe/${name}`, { uri, ...params }) };
  };
  return { before, connect, read: () => readFileSync(join(folder, 'a.yaml'), 'utf8'), ...(await connect()) };
}

describe('editing plaintext over LSP', () => {
  it('resumes a draft and saves it in another server, with its keys locked', async () => {
    const { send, connect, read } = await start();
    const { base, part } = await send('openPlaintext', { interactive: true });
    const { draft } = await send('checkPlaintext', { base, part, text: EDITED });

    const next = await connect();
    const { edited } = await next.send('openPlaintext', { base, part, draft });
    await next.server.run('lock');
    const written = await next.send('writePlaintext', { base, part, text: edited });
    expect(written).toMatchObject({ base: read(), text: EDITED });
    expect(await next.server.view('decrypted', 'a.yaml')).toBe(EDITED);
  });

  it('starts from, and writes to, a buffer with unsaved changes', async () => {
    const { server, send, read, before } = await start();
    await server.open('a.yaml', before.replace('name: db', 'name: other'));
    const { base, part, text } = await send('openPlaintext', { unsaved: true });
    await send('writePlaintext', { base, part, text: text.replace('tulip', 'marble'), unsaved: true });
    expect(await server.view('decrypted', 'a.yaml')).toBe(EDITED.replace('name: db', 'name: other'));
    expect(read()).toBe(before);
  });

  it('opens nothing in Restricted Mode', async () => {
    const { send } = await start({ options: { trusted: false } });
    await expect(send('openPlaintext', { interactive: true })).rejects.toThrow(/Restricted Mode/);
  });
});
