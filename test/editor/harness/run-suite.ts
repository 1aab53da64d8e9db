import { rmSync } from 'node:fs';
import { format } from 'node:util';
import { startSession, type EditorOptions } from './session';
import { bundleSuite } from './suite-bundle.mjs';
import { patience, waitFor } from './wait';

/** What the editor itself logs on every start. */
const chatter =
  /^(Resolv\w+ connection token|Creating a socket|Creation of workbench|Ignoring fetching|Updating additional|\[reconnection-|\[Service Worker)/;

/** Runs the Mocha suite inside the editor, passing each line of its output to `log`. Rejects unless it passes. */
export async function runSuite(options: EditorOptions, log: (line: string) => void, suiteFolder?: string) {
  const suite = await bundleSuite(suiteFolder);
  try {
    const session = await startSession(options);
    await runIn(session, suite, log)
      .catch((error) => session.failWithScreenshot('suite', error))
      .finally(session.stop);
  } finally {
    rmSync(suite.extensionDevelopmentPath, { recursive: true, force: true });
  }
}

async function runIn(
  { page, openWorkbench }: Awaited<ReturnType<typeof startSession>>,
  suite: Record<string, string>,
  log: (line: string) => void,
) {
  const lines: string[] = [];
  let exitCode: number | undefined;
  await page.exposeFunction('codeAutomationLog', (_level: string, args: unknown[]) => {
    const line = format(...args);
    if (chatter.test(line)) return;
    lines.push(line);
    log(line);
  });
  await page.exposeFunction('codeAutomationExit', (code: number) => (exitCode = code));
  await openWorkbench(suite);
  // The suite may take as long as it needs, provided that it keeps reporting.
  while (exitCode === undefined) {
    const before = lines.length;
    await waitFor('the suite to report', () => exitCode !== undefined || lines.length > before, Boolean, 2 * patience);
  }
  if (exitCode !== 0) {
    const summary = lines.findLastIndex((line) => /^\s*\d+ passing/.test(line));
    throw new Error(`The editor suite failed.\n${lines.slice(Math.max(summary, 0)).join('\n')}`);
  }
}
