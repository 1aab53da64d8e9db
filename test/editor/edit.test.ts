// Edit Decrypted in a real editor: plaintext never reaches the disk, and no edit is lost.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { myKey } from '../support/keys';
import { realSops } from '../support/sops';
import { describeWith, scratchFolder, writeFiles } from '../support/tools';
import { changedLines, secret } from '../support/workspace';
import { startEditor, waitFor } from './harness';

const FILE = 'db.sops.yaml';
const PLAIN = secret(
  'stringData:\n  user: shop\n  password: tulip\n  config.json: |\n    {\n      "port": 5432\n    }\n',
);
// VS Code backs a dirty document up after one second, or two with a short auto-save.
const BACKUP_MS = 3000;

const newCanary = () => `canary${randomUUID().slice(0, 8)}`;

async function editing(settings = {}) {
  const sops = realSops();
  const workspace = scratchFolder({ [FILE]: sops.encrypt(FILE, PLAIN).stdout });
  const environment = { SOPS_AGE_KEY: myKey.identity };
  const editor = await startEditor({ workspace, environment, settings, openFile: FILE });
  onTestFinished(editor.stop);
  await editor.calmDown();
  const read = () => readFileSync(join(workspace, FILE), 'utf8');
  return {
    editor,
    read,
    decrypted: () => sops.decrypt(FILE, read()).stdout,
    setOutside(key, value) {
      writeFiles(sops.folder, { [FILE]: read() });
      expect(sops.run(['set', FILE, `["stringData"]["${key}"]`, JSON.stringify(value)]).status).toBe(0);
      writeFiles(workspace, { [FILE]: sops.read(FILE) });
    },
    async save() {
      const before = read();
      await editor.save();
      await editor.waitFor('the file to change', () => read() !== before);
      await editor.statusBar((items) => !items.some((item) => item.includes('Unsaved')));
      // It counts in seconds, so a quick second save leaves it alone.
      return changedLines(before, read()).filter((line) => !line.includes('lastmodified'));
    },
    async typeOver(old, text) {
      await editor.select(old);
      await editor.type(text);
      await editor.statusBar('Unsaved');
    },
  };
}

describeWith(['code-server', 'chromium', 'sops'], 'Edit Decrypted', () => {
  it('keeps plaintext off the disk, even when the editor is killed mid-edit', async () => {
    const { editor, decrypted, save, typeOver } = await editing();
    const [canary, control] = [newCanary(), newCanary()];
    const disk = editor.watchDiskWhileEditing(canary);
    await editor.clickCodeLens('Edit decrypted');
    await typeOver('tulip', canary);
    await pause(BACKUP_MS);
    await save();
    expect(decrypted()).toContain(`password: ${canary}`);

    // Another extension keeps the auto-save running, and the editor folds a Ctrl+S into that.
    await editor.evaluate(({ workspace }) => {
      const once = workspace.onWillSaveTextDocument((event) => {
        once.dispose();
        globalThis.autoSaving = true;
        event.waitUntil(new Promise((resolve) => setTimeout(resolve, 600)));
      });
    });
    await editor.insert('!');
    await editor.waitFor('the auto-save to start', () => editor.evaluate(() => globalThis.autoSaving));
    await save();
    expect(decrypted()).toContain(`password: ${canary}!`);

    // An untitled document does reach the disk, and the search finds it.
    const untitled = async ({ workspace }, content) => void (await workspace.openTextDocument({ content }));
    await editor.evaluate(untitled, `\n${control}`);
    await waitFor('the control in a backup', () => editor.findOnDisk(control).length > 0);

    await editor.openFile(FILE);
    await editor.runCommand('Keyloupe: Edit Decrypted');
    await typeOver('shop', `${canary}-2`);
    await pause(BACKUP_MS);
    await waitFor('the encrypted draft', () => editor.findOnDisk('"draft":"ENC[').length > 0);
    await editor.type('-mid-edit');
    await editor.kill();
    expect(disk.stop()).toEqual([]);
    expect(editor.findOnDisk(control)).not.toEqual([]);
    expect(editor.findOnDisk('"draft":"ENC[')).not.toEqual([]);
  });

  it('loses no edit and overwrites nothing', { timeout: 400_000 }, async () => {
    const { editor, read, decrypted, setOutside, save, typeOver } = await editing({
      'files.trimTrailingWhitespace': true,
      'files.autoSaveWhenNoErrors': true,
      'keyloupe.trace.server': 'verbose',
    });
    const canary = newCanary();
    const disk = editor.watchDiskWhileEditing(canary);
    const lockAfter = (minutes) =>
      editor.evaluate(
        ({ workspace }, value) => workspace.getConfiguration('keyloupe').update('lockAfterMinutes', value, true),
        minutes,
      );

    await editor.clickCodeLens('Edit decrypted');
    await editor.text({ until: 'password: tulip' });
    await typeOver('tulip', `${canary} a b`);
    await pause(BACKUP_MS);
    await editor.screenshot('edit-unsaved');
    expect(await save()).toHaveLength(2);
    expect(decrypted()).toContain(`password: ${canary} a b`);

    // Saving again writes nothing, and a view without edits follows its file.
    const saved = read();
    await editor.waitFor('the passing message that nothing changed', async () => {
      await editor.save();
      return (await editor.statusBar()).includes('Nothing changed');
    });
    expect(read()).toBe(saved);
    setOutside('user', 'mall');
    await editor.text({ until: 'user: mall' });

    // One with edits is merged, or shows both versions.
    await typeOver(' a b', '-2');
    setOutside('user', 'kiosk');
    await save();
    expect(decrypted()).toMatch(new RegExp(`user: kiosk\\s+password: ${canary}-2`));
    await editor.text({ until: 'user: kiosk' });
    await typeOver('kiosk', 'mine');
    setOutside('user', 'theirs');
    await editor.save();
    await editor.text({ until: /<{7}[^]*user: mine[^]*user: theirs/ });
    expect(decrypted()).toContain('user: theirs');
    await editor.problems('The file changed here too');
    await editor.screenshot('edit-conflict');
    await pause(BACKUP_MS);

    // Text that does not parse survives closing its tab, a lock, idling, a reload and the server's crash.
    await editor.focusEditor();
    await editor.runCommand('View: Close Editor');
    await editor.answerNotification('unsaved edits from the tab', 'Reopen');
    await editor.text({ until: 'user: mine' });
    await editor.runCommand('Keyloupe: Lock Keys');
    await editor.tabs((tabs) => !tabs.some((tab) => tab.includes('(edit)')));
    await editor.answerNotification('before the keys were locked', 'Reopen');
    await editor.text({ until: 'user: mine' });
    await editor.cursorAt('user: mine', { after: true });
    await editor.type('2');
    await editor.text({ until: 'user: mine2' });
    await lockAfter(0.02);
    // The idle time counts from the first command after the setting has reached the server.
    await editor.waitFor('the idle view to close', async () => {
      await editor.execute('keyloupe.validateWorkspace');
      await editor.page.locator('.tab', { hasText: '(edit)' }).waitFor({ state: 'detached', timeout: 10_000 });
      return true;
    });
    await lockAfter(15);
    await editor.answerNotification('before the keys were locked', 'Reopen');
    await editor.text({ until: 'user: mine2' });
    const hostId = () => editor.evaluate(() => process.pid);
    const oldHost = await hostId();
    await Promise.all([editor.page.waitForEvent('load'), editor.runCommand('Developer: Reload Window')]);
    await editor.waitFor('the new extension host', hostId, (id) => id !== oldHost);
    await editor.statusBar('Unsaved');
    await editor.screenshot('edit-restored');
    await editor.answerNotification('from last time', 'Reopen');
    await editor.text({ until: 'user: mine' });
    await editor.calmDown();
    await typeOver(/<{7}[^]*the file/, '    user: both');
    await editor.text({ until: '\n    user: both\n    password' });
    await editor.crashServer();
    await pause(BACKUP_MS);
    await save();
    expect(decrypted()).toContain('user: both');

    // One value by itself, in the language of its key.
    await editor.openFile(FILE);
    await editor.hover(/(?<=config.json: )ENC/, { until: 'Edit' });
    await editor.clickHoverLink('Edit');
    await editor.text({ until: /^\{\n/ });
    expect(await editor.evaluate(({ window }) => window.activeTextEditor.document.languageId)).toBe('keyloupe-json');
    await typeOver('5432', '6543');
    await editor.screenshot('edit-value');
    expect(await save()).toHaveLength(2);
    expect(decrypted()).toContain('"port": 6543');
    expect(disk.stop()).toEqual([]);
  });
});
