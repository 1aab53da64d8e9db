// Makes dist/: the extension, the server and the CLI. They need no node_modules to run.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { ageStreams } from './age-streams.mjs';
import { writeCodeCaches } from './code-cache.mjs';
import { notices } from './notices.mjs';
import { LIBRARY_ENTRIES, onDemand } from './on-demand.mjs';

const shared = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  outdir: 'dist',
  // jsonc-parser's default entry does not survive bundling.
  mainFields: ['module', 'main'],
  // Names stay, so that a bug report's stack frame means something.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};

// A bundle is one function, which scripts/launcher.cjs calls.
const launched = {
  ...shared,
  banner: { js: '(function (require, module, __filename, __dirname) {' },
  footer: { js: '})' },
  supported: { 'dynamic-import': false },
  plugins: [onDemand('./lib'), ageStreams],
};

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
const results = await Promise.all([
  build({ ...shared, entryPoints: { extension: 'client/src/extension.ts' }, external: ['vscode'] }),
  build({ ...launched, entryPoints: { 'server.bundle': 'server/src/lsp/main.ts' } }),
  build({ ...launched, entryPoints: { 'cli.bundle': 'server/src/cli/main.ts' } }),
  build({
    ...launched,
    entryPoints: { 'cli-read.bundle': 'server/src/cli/main-read.ts' },
    plugins: [onDemand('./lib', []), ageStreams],
  }),
  build({ ...shared, entryPoints: LIBRARY_ENTRIES, plugins: [onDemand('.')] }),
]);
const launcher = `#!/usr/bin/env node\n${readFileSync('scripts/launcher.cjs', 'utf8')}`;
for (const name of ['cli', 'server']) writeFileSync(`dist/${name}.js`, launcher, { mode: 0o755 });
for (const name of ['cli', 'cli-read', 'server']) {
  writeFileSync(`dist/${name}.bundle.js`, toAscii(withOneShape(readFileSync(`dist/${name}.bundle.js`, 'utf8'))));
}
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(results.map(({ metafile }) => metafile)));
await writeCodeCaches();

/** esbuild wraps each module in an object with a method named after its path, and V8 makes a class for each name. */
function withOneShape(code) {
  return code.replace(/\b(__esm|__commonJS)\(\{"[^"]+"\(/g, '$1({load(');
}

/** The launcher need not decode ASCII. esbuild has escaped all else, but not what is in regular expressions. */
function toAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
