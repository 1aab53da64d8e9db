// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when it installs from a git URL.
// With --global, npm mishandles that clone in two ways, which are undone here.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { npm } from './npm.mjs';

// It passes --global on to the install that should bring the clone its packages, so there are none.
if (!existsSync('node_modules/esbuild')) {
  npm('ci', '--ignore-scripts', '--global=false', '--location=project', '--include=dev', '--prefix=.', '--no-audit');
}
await import('./build.mjs');

// That install also leaves a link to the clone where the package is about to be unpacked, and the clone is then
// deleted. The link is needed until that install ends; this script runs once more after it, without the variable.
const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: inInnerInstall } = process.env;
if (prefix && !inInnerInstall && basename(process.cwd()).startsWith('git-clone')) {
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'keyloupe');
  if (existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === realpathSync('.')) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
