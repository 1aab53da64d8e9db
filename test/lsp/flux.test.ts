import { expect, test } from 'vitest';
import { languageServer } from '../support/cli';
import { fleet } from '../support/flux';
import { scratchFolder } from '../support/tools';

test("an unsaved fix in the Kustomization clears the closed file's error, and undoing it brings that back", async () => {
  const [apps, secret] = ['clusters/prod/apps.yaml', 'apps/db.yaml'];
  const files = fleet({});
  const server = await languageServer(scratchFolder(files));
  const lens = async () => (await server.request('textDocument/codeLens', secret)).at(-1).command;
  await server.open(apps);
  await server.diagnostics(secret, (all) => all.length === 1);
  expect(await lens()).toEqual({ title: 'clusters/prod › apps › db · not decrypted', command: '' });

  const range = server.rangeOf(apps, './apps');
  const [fix] = await server.request('textDocument/codeAction', apps, { range, context: { diagnostics: [] } });
  await server.applyEdit(fix.edit);
  await server.diagnostics(secret, (all) => all.length === 0);
  expect((await lens()).title).toContain('key in Secret sops-age');

  await server.change(apps, files[apps]);
  expect((await server.diagnostics(secret, (all) => all.length === 1))[0].code).toBe('flux-decryption-missing');
});
