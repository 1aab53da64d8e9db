// Runs the editor suite on the packaged extension in desktop VS Code, with a throwaway profile.
//
//   node scripts/test-desktop.mjs [executable]
//
// The executable, which KEYLOUPE_VSCODE can also name, is the application itself and not its `code` launcher: for
// instance /usr/share/code/code. Without one, the current stable VS Code is downloaded into build/vscode.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath, runTests } from '@vscode/test-electron';
import { packagedExtension } from '../test/editor/harness/package.mjs';
import { quietSettings } from '../test/editor/harness/settings.mjs';
import { bundleSuite } from '../test/editor/harness/suite-bundle.mjs';
import { createDemo } from './demo/create.mjs';

function install(vscodeExecutablePath, args) {
  // The launcher is a batch file on Windows, which only a shell can start.
  const shell = process.platform === 'win32';
  const quote = (word) => (shell ? `"${word}"` : word);
  const launcher = resolveCliPathFromVSCodeExecutablePath(vscodeExecutablePath);
  const { status, error } = spawnSync(quote(launcher), args.map(quote), { shell, stdio: 'inherit' });
  if (status !== 0) throw new Error(`${launcher} could not install the extension.`, { cause: error });
}

const vsix = packagedExtension();
const vscodeExecutablePath =
  process.argv[2] ??
  process.env.KEYLOUPE_VSCODE ??
  (await downloadAndUnzipVSCode({ cachePath: resolve('build/vscode') }));
const suite = await bundleSuite();
const root = realpathSync(mkdtempSync(join(tmpdir(), 'keyloupe-')));

try {
  for (const folder of ['data/User', 'config', 'demo']) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'data/User/settings.json'), JSON.stringify(quietSettings));
  const profile = [`--user-data-dir=${join(root, 'data')}`, `--extensions-dir=${join(root, 'extensions')}`];
  install(vscodeExecutablePath, [...profile, '--install-extension', vsix]);

  const { repository, keyFiles } = await createDemo(join(root, 'demo'));
  await runTests({
    ...suite,
    vscodeExecutablePath,
    launchArgs: [repository, ...profile],
    // With its own XDG_CONFIG_HOME the extension does not meet the age keys of whoever runs this.
    extensionTestsEnv: { KEYLOUPE_KEY_FILES: keyFiles.join(delimiter), XDG_CONFIG_HOME: join(root, 'config') },
  });
} finally {
  for (const folder of [root, suite.extensionDevelopmentPath])
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}
