// `npm test`: installs what it can, builds the packages, and runs every suite. Arguments go to vitest.
import { installPackages, npm } from './npm.mjs';
import { installTools } from './tools.mjs';

installPackages();
const missing = installTools();
if (missing.length > 0 && process.env.CI) throw new Error(`CI needs these programs: ${missing.join(', ')}`);

npm('run', '--silent', 'package');
process.on('exit', () => {
  if (missing.length === 0) return;
  console.log(`Suites that need these programs did not run: ${missing.join(', ')}. See docs/development.md.`);
});
npm('exec', '--', 'vitest', 'run', ...process.argv.slice(2));
