import { delimiter, resolve } from 'node:path';
import { it } from 'vitest';
import { createDemo } from '../../scripts/demo/create.mjs';
import { findTool } from '../../scripts/tools.mjs';
import { describeWith, scratchFolder } from '../support/tools';
import { runSuite } from './harness/run-suite';

const passedOn = ['CI', 'SUITE_GREP', 'KEYLOUPE_EDITOR_TIMEOUT'].filter((name) => process.env[name]);

describeWith(['code-server', 'chromium'], 'the packaged extension in code-server', () => {
  // No time limit here: the harness gives up when the suite stops reporting.
  it('passes the editor suite', { timeout: 0 }, async () => {
    const { repository, keyFiles } = await createDemo(scratchFolder());
    const environment = {
      ...Object.fromEntries(passedOn.map((name) => [name, process.env[name]])),
      KEYLOUPE_KEY_FILES: keyFiles.join(delimiter),
      // The editor has its own HOME, where the suite would not find the real tools.
      KEYLOUPE_TOOLS: resolve(findTool('code-server'), '../../..'),
    };
    await runSuite({ workspace: repository, environment }, (line) => process.stdout.write(`${line}\n`));
  });
});
