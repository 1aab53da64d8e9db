// Keeps code that most runs never need out of start-up. The CLI and the server share one copy of the rarely used
// libraries and the generated data, in dist/lib/.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, relative, resolve, sep } from 'node:path';

/** Our code loads these with `import()` or `require()`, when it needs them. */
const ON_IMPORT = ['node-forge', 'yaml', 'jsonc-parser', 'bcrypt-pbkdf'];

/** These are imported at the top of some file, often a library's, so loading waits for the first use of an export. */
const ON_USE = [
  're2js',
  'picomatch',
  '@noble/curves/ed25519.js',
  '@noble/curves/nist.js',
  '@noble/post-quantum/hybrid.js',
  'node:child_process',
  'node:module',
  'node:readline',
  'node:stream/consumers',
  'node:timers/promises',
];

/** The same for our own code, as [importer, imported]: a command sets up only the parts that it calls. */
const OWN_ON_USE = [
  [/^(cli\/|service\/index)/, /^(service|rules)(\/|$)/],
  [/^cli\/program/, /^cli\/commands\//],
];

/** Ours, but it imports nothing else of ours, so it is loaded as a library is. */
const TEMPLATES = 'gotemplate';

const isBuiltIn = (name) => name.startsWith('node:');
const fileOf = (name) => name.replace(/^@|\.js$/g, '').replaceAll('/', '-');
const inServer = (path) => relative('server/src', path).replaceAll(sep, '/');

export const LIBRARY_ENTRIES = Object.fromEntries([
  ...[...ON_IMPORT, ...ON_USE].filter((name) => !isBuiltIn(name)).map((name) => [`lib/${fileOf(name)}`, name]),
  [`lib/${TEMPLATES}`, `./server/src/${TEMPLATES}/index.ts`],
]);

/** Takes a module's place. The proxy is its prototype, because esbuild copies a module's own properties at once. */
const standIn = (path) => `let loaded;
  const get = (_, name) => {
    if (name === '__esModule') return true;
    loaded ??= require(${JSON.stringify(path)});
    return name === 'default' ? loaded : loaded[name];
  };
  module.exports = Object.create(new Proxy({}, { get }));`;

function copyData(path) {
  mkdirSync('dist/lib', { recursive: true });
  writeFileSync(`dist/lib/${basename(path)}`, JSON.stringify(JSON.parse(readFileSync(path, 'utf8'))));
  return basename(path);
}

/** An esbuild plugin. `folder` leads from the bundle to dist/lib/. Code that waits cannot be shaken out, hence `own`. */
export function onDemand(folder, own = OWN_ON_USE) {
  const pathOf = (name) => (isBuiltIn(name) ? name : `${folder}/${fileOf(name)}.js`);
  return {
    name: 'on-demand',
    setup(build) {
      build.onResolve({ filter: /./ }, ({ path, kind, namespace, importer, resolveDir }) => {
        if (kind === 'entry-point' || namespace === 'own') return undefined;
        if (namespace === 'library') return { path, external: true };
        if (path.endsWith('.generated.json'))
          return { path: `${folder}/${copyData(resolve(resolveDir, path))}`, external: true };
        if (ON_IMPORT.includes(path)) return { path: pathOf(path), external: true };
        const library = ON_USE.find((name) => name === path || name === `node:${path}`);
        if (library) return { path: library, namespace: 'library' };
        const [from, to] = [inServer(importer), inServer(resolve(resolveDir, path))];
        if (to === TEMPLATES && !from.startsWith(TEMPLATES)) return { path: TEMPLATES, namespace: 'library' };
        const waits = path.startsWith('.') && own.some(([one, other]) => one.test(from) && other.test(to));
        return waits ? { path: to, namespace: 'own' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'library' }, ({ path }) => ({ contents: standIn(pathOf(path)) }));
      build.onLoad({ filter: /./, namespace: 'own' }, ({ path }) => ({
        contents: standIn(`./${path}`),
        resolveDir: resolve('server/src'),
      }));
    },
  };
}
