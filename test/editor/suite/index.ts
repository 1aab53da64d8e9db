// The entry point that the editor calls, as @vscode/test-electron lays down. It runs every *.suite.ts beside it,
// written with Mocha's global `describe` and `it`. SUITE_GREP narrows the run to the titles that match it.
import { suiteFiles } from 'suite-files'; // Made by ../harness/suite-bundle.mjs.
import { patience } from '../harness/wait';

export async function run(): Promise<void> {
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ ui: 'bdd', color: false, timeout: patience, slow: patience });
  if (process.env.SUITE_GREP) mocha.grep(new RegExp(process.env.SUITE_GREP));
  if (process.env.CI) mocha.forbidOnly().forbidPending();

  for (const [name, load] of Object.entries<() => Promise<unknown>>(suiteFiles)) {
    mocha.suite.emit('pre-require', globalThis, name, mocha);
    await load();
  }

  const { passes, failures } = await new Promise((resolve) => {
    const runner = mocha.run(() => resolve(runner.stats!));
  });
  if (failures > 0) throw new Error(`${failures} of the editor tests failed.`);
  if (passes === 0) throw new Error('No editor test ran.');
}
