// Keeps what most runs never need out of start-up. The CLI and the server share one copy of it, in dist/lib/.
import { copyFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';

/** Our code loads these with `import()` or `require()`, when it needs them. */
const LIBRARIES = ['node-forge', 'yaml', 'jsonc-parser', 'bcrypt-pbkdf', 're2js'];

export const LIBRARY_ENTRIES = Object.fromEntries(LIBRARIES.map((name) => [`lib/${name}`, name]));

/** An esbuild plugin that leaves those libraries and the generated data out of a bundle. */
export const onDemand = {
  name: 'on-demand',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ path }) => ({
      path: `./lib/${path}.js`,
      external: true,
    }));
    build.onResolve({ filter: /\.generated\.json$/ }, ({ path, resolveDir }) => {
      copyFileSync(resolve(resolveDir, path), `dist/lib/${basename(path)}`);
      return { path: `./lib/${basename(path)}`, external: true };
    });
  },
};
