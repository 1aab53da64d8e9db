import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { languageServer } from '../support/cli';
import { gitRepository } from '../support/git-repository';
import { myKey, otherKey } from '../support/keys';
import { describeWith } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const FILE = 'apps/db.yaml';
const PLAIN = secret('stringData:\n  user: shop-user\n  password: tulip-1\n  token: maple-1\n');
const NO_KEY = { env: { SOPS_AGE_KEY: '' } };
const VALUES = /shop-user|tulip|maple|cedar/;

async function committed(options) {
  const repo = gitRepository({ [FILE]: await encrypted(PLAIN, options), 'notes.yaml': 'a: 1\n' });
  repo.commit();
  const set = (key, value) =>
    repo.sops('set', FILE, JSON.stringify(['stringData']) + JSON.stringify([key]), JSON.stringify(value));
  const diff = (args = [], options = {}) => {
    const { status, stdout, stderr } = repo.cli(['diff', ...args], options);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  return { ...repo, set, diff };
}

describeWith(['git', 'sops'], 'diff', () => {
  it('lists the keys that sops added, removed and changed, with no key', async () => {
    const repo = await committed();
    repo.set('password', 'tulip-2');
    repo.set('host', 'cedar');
    repo.sops('unset', FILE, '["stringData"]["token"]');
    repo.write('notes.yaml', 'a: 2\n');
    expect(repo.diff([], NO_KEY)).toBe(
      'apps/db.yaml (modified)\n  ~ stringData.password: changed\n  + stringData.host: added\n  - stringData.token: removed\n',
    );
  });

  it('after a rotation says what it cannot know, and with a key knows it', async () => {
    const repo = await committed();
    repo.set('password', 'tulip-2');
    repo.set('token', 'maple-100');
    repo.sops('rotate', '-i', FILE);
    const changes = (...args) => repo.diff(...args).match(/(?<=: ).*/g);
    const unknown = 're-encrypted, may have changed';
    expect(changes([], NO_KEY)).toEqual([unknown, unknown, 'changed', 'looks replaced; only a key can confirm it']);
    expect(changes()).toEqual(['re-encrypted, same value', 'changed', 'changed', 'replaced']);
    for (const format of ['text', 'markdown', 'json']) expect(repo.diff(['--format', format])).not.toMatch(VALUES);
    expect(repo.diff(['--reveal'])).toContain('stringData.password: changed\n      - tulip-1\n      + tulip-2\n');
    expect(JSON.parse(repo.diff(['--reveal', '--format', 'json'])).files[0].keys[1]).toMatchObject({
      before: 'tulip-1',
      after: 'tulip-2',
    });
    expect(repo.cli(['diff', '--reveal', '--format', 'markdown'])).toMatchObject({ status: 2, stdout: '' });
  });

  it('names recipients, and warns of a removal that kept the data key', async () => {
    const repo = await committed({ recipients: [myKey.recipient, otherKey.recipient] });
    repo.write('.keyloupe.yaml', `recipients:\n  contractors: ${otherKey.recipient}\n`);
    repo.write('.sops.yaml', `creation_rules:\n  - age: ${myKey.recipient}\n`);
    repo.sops('updatekeys', '--yes', FILE);
    repo.commit();
    expect(repo.diff(['HEAD~', 'HEAD'], NO_KEY)).toContain(
      `- recipient contractors (${otherKey.recipient}): removed\n  Warning: A recipient was removed but the data key was kept`,
    );
    expect(repo.diff(['HEAD..HEAD~'], NO_KEY)).toContain(`+ recipient contractors (${otherKey.recipient}): added`);
  });

  it('does not take updatekeys and a change to every value for a rotation', async () => {
    const plain = secret('stringData:\n  password: tulip-1\n');
    const repo = gitRepository({
      [FILE]: await encrypted(plain, { recipients: [myKey.recipient, otherKey.recipient] }),
      '.sops.yaml': `creation_rules:\n  - age: ${myKey.recipient}\n`,
    });
    repo.commit();
    repo.sops('updatekeys', '--yes', FILE);
    repo.sops('set', FILE, '["stringData"]["password"]', '"tulip-2"');
    const diff = (options) => JSON.parse(repo.cli(['diff', '--format', 'json'], options).stdout).files[0];
    expect(diff()).toMatchObject({ rotated: false, warnings: [expect.stringContaining('the data key was kept')] });
    expect(diff(NO_KEY)).toMatchObject({ rotated: true, rotationConfirmed: false });
  });

  it("sees a recipient in a later document's block, and a file that became unreadable plaintext", async () => {
    const text = await encrypted(`${PLAIN}---\n${secret('stringData:\n  token: cedar\n', 'api')}`);
    const repo = gitRepository({ [FILE]: text });
    repo.commit();
    const at = text.lastIndexOf(myKey.recipient);
    repo.write(FILE, text.slice(0, at) + text.slice(at).replace(myKey.recipient, otherKey.recipient));
    expect(repo.cli(['diff']).stdout).toContain(`+ recipient ${otherKey.recipient}: added`);
    repo.write(FILE, 'password: [tulip\n');
    expect(repo.cli(['diff']).stdout).toContain('Not compared: the new version cannot be read.');
  });

  it('shows a selector change and secrets in clear, but never their values', async () => {
    const repo = await committed();
    repo.write(FILE, await encrypted(PLAIN, { rule: 'encrypted_regex: ^password$', allowClear: true }));
    repo.write('new.yaml', secret('stringData:\n  token: cedar\n'));
    const text = repo.diff();
    expect(text).toContain(
      'selector: changed from encrypted_regex: ^(data|stringData)$ to encrypted_regex: ^password$',
    );
    expect(text).toContain('! stringData.token: no longer encrypted');
    expect(text).toContain('new.yaml (added)\n  ! stringData.token: added, in clear\n');
    expect(text).not.toMatch(VALUES);
    repo.write(FILE, PLAIN);
    expect(repo.diff(['--', 'apps'], NO_KEY)).toMatch(/^apps[^]*The file is no longer encrypted.\n$/);
  });

  it('writes Markdown in which a name cannot act', async () => {
    const repo = await committed();
    repo.cli(['set', FILE, `["metadata"]["annotations"][${JSON.stringify('`[x](y) @team <img>\u001b')}]`], {
      input: 'cedar',
    });
    expect(repo.diff(['--format', 'markdown'])).toBe(
      '#### `apps/db.yaml` (modified)\n\n- ``["metadata"]["annotations"]["`[x](y) @team <img>\\u001b"]``: added\n',
    );
  });

  it('follows a move, starts from the merge base, and says what it could not read', async () => {
    const repo = await committed();
    await repo.diverge(
      () => repo.set('user', 'cedar'),
      () => repo.git('mv', FILE, 'moved.yaml'),
    );
    expect(repo.diff(['main...other'])).toBe('moved.yaml (moved from apps/db.yaml)\n');
    repo.write(FILE, `${repo.read(FILE)}: [\n`);
    expect(repo.diff()).toContain('Not compared: the new version cannot be read.');
  });

  it('takes no revision as an option, and runs nothing that the repository configures', async () => {
    const repo = await committed();
    const [script, trace] = ['.git/trace.sh', 'ran'].map((name) => join(repo.folder, name));
    repo.write('.git/trace.sh', `#!/bin/sh\ntouch '${trace}'\n`);
    chmodSync(script, 0o755);
    repo.write('.gitattributes', '* diff=x filter=x\n');
    repo.set('user', 'cedar');
    for (const name of [
      'diff.x.textconv',
      'diff.x.command',
      'diff.external',
      'filter.x.clean',
      'filter.x.smudge',
      'core.fsmonitor',
    ])
      repo.git('config', name, script);
    expect(repo.diff()).toContain('stringData.user: changed');
    for (const args of [['HEAD..--output=ran'], ['nowhere'], ['--', 'nothing.yaml'], ['a', 'b', 'c']])
      expect(repo.cli(['diff', ...args]).status).toBe(2);

    const server = await languageServer(repo.folder);
    const view = (argument) =>
      server.connection.sendRequest('keyloupe/readPlaintext', { view: 'revision', uri: server.uriOf(FILE), argument });
    expect((await view('HEAD')).text).toBe(
      `# Recipient: ${myKey.recipient}\n# encrypted_regex: ^(data|stringData)$\n${PLAIN}`,
    );
    await expect(view('--output=ran')).rejects.toThrow(/knows no revision/);
    expect(existsSync(trace)).toBe(false);
    repo.tryGit(['diff']);
    expect(existsSync(trace)).toBe(true);
  });
});
