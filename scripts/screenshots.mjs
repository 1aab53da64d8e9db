// `npm run screenshots`: takes the manual's pictures from the demo, in a real editor, into docs/images.
// With --all it then saves every screen in both themes to build/screenshots, to be looked over before a release.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createDemo } from './demo/create.mjs';
import { importTypeScript } from './import-typescript.mjs';

const DATABASE = 'apps/shop/database.sops.yaml';
const PASSWORD = /(?<=password: )ENC/;

const { startEditor } = await importTypeScript('test/editor/harness/index.ts');
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'keyloupe-demo-')));
const demo = await createDemo(folder);
const editor = await startEditor({
  workspace: demo.repository,
  openFile: DATABASE,
  environment: { KEYLOUPE_KEY_FILES: demo.keyFiles.join(delimiter) },
  settings: { 'breadcrumbs.enabled': false, 'editor.hover.above': false, 'editor.stickyScroll.enabled': false },
  viewport: { width: 1280, height: 760 },
});
const { execute } = editor;

const MANUAL = {
  async hover() {
    await editor.openFile(DATABASE);
    await editor.problems(/flux-decryption-missing/);
    await editor.codeLenses('Edit decrypted');
    await editor.focusEditor();
    await editor.hover(PASSWORD, { until: 'tulip-orchard-42' });
  },
  async preview() {
    await editor.openFile('blog/database.sealed.yaml');
    await editor.clickCodeLens('Preview Secret');
    await editor.text({ group: 2, until: 'kind: Secret' });
  },
  async access() {
    await editor.openFile('apps/reports/warehouse.sops.yaml');
    await editor.runCommand('Keyloupe: Show Access');
    await (await editor.webview()).getByRole('heading', { name: /^Who can read/ }).waitFor();
    await execute('workbench.action.toggleMaximizeEditorGroup');
  },
};

const OTHERS = {
  async edit() {
    await editor.openFile(DATABASE);
    await editor.clickCodeLens('Edit decrypted');
    await editor.text({ until: 'tulip-orchard-42' });
  },
  async changes() {
    await editor.openFile('review/webhook.sops.yaml');
    await editor.runCommand('Keyloupe: Show Changes');
    await editor.pick('new-token');
    await editor.page.locator('.monaco-diff-editor .char-insert').first().waitFor();
  },
  async tree() {
    await editor.openFile('apps/shop/payments.sops.yaml');
    await execute('keyloupe.secrets.focus');
    await editor.page.getByRole('treeitem', { name: /prod/ }).last().waitFor();
    await editor.focusEditor();
    await editor.hover(/(?<=api-key: )ENC/, { until: 'payments-team' });
  },
  async dialog() {
    await editor.openFile('apps/shop/cache.sops.yaml');
    await editor.runCommand('Keyloupe: Repair File');
    await editor.dialog();
  },
  async walkthrough() {
    // The first time, the editor may show its own walkthrough instead.
    await editor.waitFor('the walkthrough', async () => {
      await execute('workbench.action.openWalkthrough', 'keyloupe.keyloupe#start');
      await editor.page.locator('.getting-started-step[data-step-id$="#set-up"]').waitFor({ timeout: 10_000 });
      return true;
    });
    await (await editor.webview()).getByText('creation_rules').waitFor();
  },
};

async function take(name, show) {
  await editor.press('Escape');
  for (const command of ['closeAllEditors', 'closePanel', 'closeSidebar']) await execute(`workbench.action.${command}`);
  await execute('notifications.clearAll');
  await show();
  // Colours and layout arrive a moment after the text.
  await editor.page.waitForTimeout(1500);
  return editor.screenshot(name);
}

try {
  mkdirSync('docs/images', { recursive: true });
  for (const [name, show] of Object.entries(MANUAL)) {
    copyFileSync(await take(`dark-${name}`, show), `docs/images/${name}.png`);
  }
  if (process.argv.includes('--all')) {
    for (const [name, show] of Object.entries(OTHERS)) await take(`dark-${name}`, show).catch(report);
    await editor.setTheme('light');
    for (const [name, show] of Object.entries({ ...MANUAL, ...OTHERS }))
      await take(`light-${name}`, show).catch(report);
  }
} finally {
  await editor.stop();
  rmSync(folder, { recursive: true, force: true });
}

/** One broken screen should not hide the rest. */
function report(error) {
  console.error(error.message);
  process.exitCode = 1;
}
