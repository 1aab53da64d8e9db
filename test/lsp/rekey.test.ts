import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { languageServer } from '../support/cli';
import { myKey, otherKey, SECRET_RULE, sopsConfig } from '../support/keys';
import { scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const SHARED = await encrypted(secret('stringData:\n  password: tulip\n'), {
  recipients: [myKey.recipient, otherKey.recipient],
});

async function start(names, { config = sopsConfig(), ...options } = {}) {
  const folder = scratchFolder({ '.sops.yaml': config, ...Object.fromEntries(names.map((name) => [name, SHARED])) });
  const server = await languageServer(folder, options);
  const rekeyed = () => names.filter((name) => readFileSync(join(folder, name), 'utf8') !== SHARED);
  return { server, rekeyed };
}

describe('Rekey in an editor', () => {
  it('is a quick fix for one file, in any editor', async () => {
    const { server, rekeyed } = await start(['a.yaml', 'b.yaml'], { answers: [/Rekey/] });
    await server.open('a.yaml');
    const diagnostics = await server.diagnostics('a.yaml');
    const { range } = diagnostics.find(({ code }) => code === 'sops-recipient-drift');
    const actions = await server.request('textDocument/codeAction', 'a.yaml', { range, context: { diagnostics } });
    await server.connection.sendRequest(
      'workspace/executeCommand',
      actions.find(({ title }) => title === 'Rekey this file').command,
    );
    expect(rekeyed()).toEqual(['a.yaml']);
    expect(server.messages.join('\n')).toMatch(/^Rekey 1 file\?.*still can in git history.*stringData\.password/s);
  });

  it('saves open files too, and leaves one with unsaved changes', async () => {
    const options = { answers: [/Rekey/], options: { keyloupeClient: true } };
    const { server, rekeyed } = await start(['a.yaml', 'apps/b.yaml', 'c.yaml'], options);
    await server.open('a.yaml');
    await server.open('c.yaml', `# typed\n${SHARED}`);
    await server.run('rekey', 'a.yaml');
    expect(rekeyed()).toEqual(['a.yaml', 'apps/b.yaml']);
    const report = server.notifications.find(({ method }) => method === 'keyloupe/showReport');
    expect(report.params.text).toContain('c.yaml: It has unsaved changes.');
  });

  it('changes nothing when the plan or the loss of the last key is declined', async () => {
    const config = sopsConfig(SECRET_RULE, [otherKey.recipient]);
    const { server, rekeyed } = await start(['a.yaml'], { config, answers: [null, /Rekey/, null] });
    for (const question of ['Rekey 1 file?', 'your own last key']) {
      expect(await server.run('rekey')).toMatchObject({ ok: false, code: 'cancelled' });
      expect(server.messages.at(-1)).toContain(question);
    }
    expect(rekeyed()).toEqual([]);
  });

  it('shows progress, keeps what is done when cancelled, and finishes later', async () => {
    const names = Array.from({ length: 40 }, (_, index) => `${index}.yaml`);
    const capabilities = { window: { workDoneProgress: true } };
    const { server, rekeyed } = await start(names, { capabilities, answers: [/Rekey/, /Rekey/] });
    const cancelling = server.connection.onUnhandledProgress(({ token, value }) => {
      if (value.kind === 'report') server.connection.sendNotification('window/workDoneProgress/cancel', { token });
    });
    await server.run('rekey');
    expect(server.messages.at(-1)).toContain(`Cancelled with ${40 - rekeyed().length} files to go`);
    expect(rekeyed()).not.toEqual([]);
    cancelling.dispose();
    await server.run('rekey');
    expect(rekeyed()).toEqual(names);
  });

  it('does nothing in Restricted Mode', async () => {
    const { server, rekeyed } = await start(['a.yaml'], { answers: [/Rekey/], options: { trusted: false } });
    expect([(await server.run('rekey')).ok, rekeyed()]).toEqual([false, []]);
  });
});
