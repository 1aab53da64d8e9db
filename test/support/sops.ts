import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { myKey, SECRET_RULE, sopsConfig } from './keys';
import { runTool, scratchFolder, writeFiles } from './tools';

/** Real sops in a folder of its own, holding `myKey`. Use it inside a test. */
export function realSops({ env } = {}) {
  const folder = scratchFolder();
  const run = (args, options) =>
    runTool('sops', args, { cwd: folder, env: { SOPS_AGE_KEY: myKey.identity, ...env }, ...options });
  return {
    folder,
    run,
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    encrypt(name, plaintext, config = sopsConfig(SECRET_RULE)) {
      writeFiles(folder, { [name]: plaintext, '.sops.yaml': config });
      return run(['encrypt', name]);
    },
    decrypt(name, text, flags = []) {
      writeFiles(folder, { [name]: text });
      return run(['decrypt', ...flags, name]);
    },
  };
}
