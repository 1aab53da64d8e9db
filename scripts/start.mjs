// `npm start`: installs, builds, makes the demo, prints a tour of it, and opens it in VS Code if that is there.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { installPackages, npm } from './npm.mjs';
import { findOnPath } from './tools.mjs';

installPackages();
npm('run', '--silent', 'build');
const { createDemo } = await import('./demo/create.mjs');
const { printTour } = await import('./demo/tour.mjs');

const folder = resolve('.demo');
rmSync(folder, { recursive: true, force: true });
const demo = await createDemo(folder);
await printTour(demo);

const keys = demo.keyFiles.join(delimiter);
console.log(`\nThe demo is in .demo/repository, and its throwaway keys are in .demo/keys. Try the CLI on it:
    node dist/cli.js check .demo/repository --key .demo/keys/platform-team.agekey`);

const code = findOnPath('code');
if (code) {
  // A profile of its own starts a new VS Code, which sees the variable, and leaves the user's settings alone.
  const args = [
    `--extensionDevelopmentPath=${resolve('.')}`,
    `--user-data-dir=${resolve(folder, 'editor')}`,
    '--disable-workspace-trust',
    demo.repository,
  ];
  const shell = process.platform === 'win32';
  const quote = (word) => (shell ? `"${word}"` : word);
  console.log('Opening it in VS Code.');
  spawnSync(quote(code), args.map(quote), {
    stdio: 'inherit',
    shell,
    env: { ...process.env, KEYLOUPE_KEY_FILES: keys },
  });
} else {
  console.log('VS Code (`code`) is not on PATH. `npm run package` builds build/keyloupe.vsix to install by hand.');
}
