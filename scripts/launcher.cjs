// dist/cli.js and dist/server.js: each starts its bundle from V8's code cache, which halves the time to the first
// answer. A cache from another version of Node is rejected by V8, and the bundle is then compiled as usual.
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { Script } = require('node:vm');

const name = basename(__filename, '.js');
const filename = join(__dirname, `${name}.bundle.js`);
let cachedData;
try {
  cachedData = readFileSync(join(__dirname, `${name}.cache`));
} catch {
  // The editor's package has none, since its Node is not the one that built it.
}

exports.script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
exports.script.runInThisContext()(require, {}, __filename, __dirname);
