import { delimiter } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createDemo } from '../../scripts/demo/create.mjs';
import { describeWith, scratchFolder } from '../support/tools';
import { startEditor } from './harness';

const SECRET = 'apps/search/index.sops.yaml';

describeWith(['code-server', 'chromium'], 'Flux in a browser', () => {
  it('says where a Secret goes, and fixes the Kustomization that does not decrypt it', async () => {
    const { repository, keyFiles } = await createDemo(scratchFolder());
    const environment = { KEYLOUPE_KEY_FILES: keyFiles.join(delimiter) };
    const editor = await startEditor({ workspace: repository, environment, openFile: SECRET });
    onTestFinished(editor.stop);

    // A lens with nothing to run is not a link, which is all that `codeLenses` reads.
    const rows = editor.page.locator('.codelens-decoration:visible');
    const lensRow = (words) =>
      editor.waitFor(`a lens with ${words}`, async () =>
        (await rows.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ')).find((text) => text.includes(words)),
      );

    expect(await lensRow('not decrypted')).toContain('search/search-index · key prod-cluster');
    expect(await editor.hover(/(?<=name: )index/, { until: 'Where this goes' })).toContain('clusters/staging');
    await editor.screenshot('flux-destination');

    await editor.openFile('clusters/staging/search.yaml');
    await editor.cursorAt('apps/search');
    await editor.codeAction(/Decrypt in search/);
    await editor.text({ until: /provider: sops/ });
    await editor.openFile(SECRET);
    await lensRow('preview/search-index · key in Secret sops-age');
  });
});
