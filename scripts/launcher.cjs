// dist/cli.js and dist/server.js: each starts its bundle from V8's code cache, which halves the time to the first
// answer. A cache from another version of Node is rejected by V8, and the bundle is then compiled as usual.
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { Script } = require('node:vm');

const name = basename(__filename, '.js');
const filename = join(__dirname, `${name}.bundle.js`);
// A cache takes time to load, and only a check needs the rules and schemas.
exports.cache = join(__dirname, `${name}${name === 'cli' && process.argv.includes('check') ? '-check' : ''}.cache`);
let cachedData;
try {
  cachedData = readFileSync(exports.cache);
} catch {
  // The editor's package has none, since its Node is not the one that built it.
}

exports.script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
exports.script.runInThisContext()(require, {}, __filename, __dirname);
