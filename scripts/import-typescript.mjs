import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** Imports one of the project's TypeScript modules from a script, by bundling it into build/ first. */
export async function importTypeScript(entry) {
  const outfile = resolve('build', 'scripts', `${basename(resolve(entry, '..'))}-${basename(entry, '.ts')}.mjs`);
  const banner = {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  };
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    banner,
  });
  return import(pathToFileURL(outfile).href);
}
