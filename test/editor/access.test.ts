import { delimiter } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createDemo } from '../../scripts/demo/create.mjs';
import { describeWith, scratchFolder } from '../support/tools';
import { startEditor } from './harness';

describeWith(['code-server', 'chromium'], 'the Secrets tree and the access picture', () => {
  it('lead from a secret to its readers and their sources, in both themes', async () => {
    const { repository, keyFiles } = await createDemo(scratchFolder());
    const editor = await startEditor({
      workspace: repository,
      // Not the setting: a remote window drops a machine's setting from the user's file once the theme is written there.
      environment: { KEYLOUPE_KEY_FILES: keyFiles.join(delimiter) },
      viewport: { width: 1400, height: 1000 },
    });
    onTestFinished(editor.stop);
    const { page } = editor;
    const row = (label) => page.getByRole('treeitem', { name: label }).first();

    await page.locator('.pane-header', { hasText: 'Secrets' }).waitFor();
    await page.locator('.explorer-viewlet .pane-header').first().click();
    await editor.execute('keyloupe.secrets.focus');
    await row(/^warehouse, SOPS, you can open it/).waitFor();
    await row(/^payments, SOPS, none of your keys opens it/).waitFor();
    await row(/^mail, not encrypted.* 1 problem/).waitFor();
    // The tree is drawn again as problems arrive, which can swallow a click.
    await editor.waitFor('the picture to open', async () => {
      await row(/^warehouse/).hover();
      await row(/^warehouse/)
        .getByRole('button', { name: 'Show Access' })
        .click({ timeout: 5000 });
      await page.locator('.tab', { hasText: 'Access:' }).waitFor({ timeout: 10_000 });
      return true;
    });

    const picture = await editor.webview();
    await picture.getByRole('heading', { name: 'Who can read Secret warehouse' }).waitFor();
    const text = await picture.locator('main').innerText();
    for (const name of ['platform-team', 'reports-age', 'reports-team', 'reports/analysts', 'create Pods'])
      expect(text).toContain(name);
    expect(await picture.locator('html').innerHTML()).not.toContain('copper-meadow');

    const textColour = () => picture.locator('body').evaluate((body) => getComputedStyle(body).color);
    const dark = await textColour();
    await editor.screenshot('access-dark');
    await editor.setTheme('light');
    await editor.waitFor('the light theme', async () => (await textColour()) !== dark);
    await editor.screenshot('access-light');

    // From the keyboard: the node after a group is the binding that lets it in.
    await editor.waitFor('the focus to reach the binding', async () => {
      await picture.getByRole('button', { name: /Group\s*reports-team/ }).press('ArrowRight');
      return /analysts/.test(await picture.locator('button:focus').innerText({ timeout: 5000 }));
    });
    await picture.locator('button:focus').press('Enter');
    const lineAtCursor = () =>
      editor.evaluate(
        ({ window: { activeTextEditor: one } }) => one && one.document.lineAt(one.selection.start.line + 2).text,
      );
    await editor.waitFor('the binding to open', async () => (await lineAtCursor()) === '  name: analysts');
    await editor.screenshot('access-source');

    // The picture follows an edit.
    await editor.evaluate(async ({ window: { activeTextEditor: one }, Range }) => {
      const at = one.document.getText().indexOf('reports-team');
      const range = new Range(one.document.positionAt(at), one.document.positionAt(at + 12));
      await one.edit((edit) => edit.replace(range, '<img src=x>'));
    });
    await (await editor.webview()).getByText('<img src=x>').waitFor();
    expect(await (await editor.webview()).locator('img').count()).toBe(0);
  });
});
