import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

/** Provides the module `suite-files`: a loader for each *.suite.ts in the folder. */
function suiteFiles(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith('.suite.ts'));
  const loaders = names.sort().map((name) => `${JSON.stringify(name)}: () => import(${JSON.stringify(`./${name}`)})`);
  return {
    name: 'suite-files',
    setup(bundler) {
      bundler.onResolve({ filter: /^suite-files$/ }, ({ path }) => ({ path, namespace: path }));
      bundler.onLoad({ filter: /./, namespace: 'suite-files' }, () => ({
        contents: `export const suiteFiles = { ${loaders.join(', ')} };`,
        resolveDir: folder,
      }));
    },
  };
}

/**
 * Bundles the editor suite into an empty extension, so that the Keyloupe it meets is the installed package.
 * The caller removes `extensionDevelopmentPath`, which is inside the project so that Mocha can be found from it.
 */
export async function bundleSuite(folder = 'test/editor/suite') {
  mkdirSync('build', { recursive: true });
  const extensionDevelopmentPath = mkdtempSync(resolve('build/editor-suite-'));
  const extensionTestsPath = join(extensionDevelopmentPath, 'suite.js');
  const manifest = {
    name: 'editor-suite',
    publisher: 'keyloupe-tests',
    version: '0.0.0',
    engines: { vscode: '^1.91.0' },
    extensionKind: ['workspace'],
  };
  writeFileSync(join(extensionDevelopmentPath, 'package.json'), JSON.stringify(manifest));
  await build({
    entryPoints: ['test/editor/suite/index.ts'],
    outfile: extensionTestsPath,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha'],
    plugins: [suiteFiles(resolve(folder))],
  });
  return { extensionDevelopmentPath, extensionTestsPath };
}
