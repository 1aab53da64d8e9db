// dist/cli.js and dist/server.js: each starts its bundle from V8's code cache, which halves the time to the first
// answer. A cache from another version of Node is rejected by V8, and the bundle is then compiled as usual.
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { Script } = require('node:vm');

const program = basename(__filename, '.js');
const command = program === 'cli' ? process.argv[2] : undefined;
const name = command === 'decrypt' || command === 'get' ? 'cli-read' : program;
const filename = join(__dirname, `${name}.bundle.js`);
// A cache takes time to load, and only a check needs the rules.
exports.cache = join(__dirname, `${command === 'check' ? 'cli-check' : name}.cache`);
let cachedData;
try {
  cachedData = readFileSync(exports.cache);
} catch {
  // The editor's package has none, since its Node is not the one that built it.
}

exports.script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
// A check runs much code briefly, and Node 20's optimiser spends more on it than it saves. Caches hold only for the
// flags that they were made under: so this comes after loading ours and Node's, and not while ours is being made.
if (command === 'check' && require.main === module && process.versions.v8.startsWith('11.')) {
  require('node:crypto');
  require('node:v8').setFlagsFromString('--no-turbo-inlining --interrupt-budget=1000000 --semi-space-growth-factor=16');
}
exports.script.runInThisContext()(require, {}, __filename, __dirname);
