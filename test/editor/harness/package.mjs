import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** The extension under test. Like all of the harness, this expects to be run from the project's root. */
export function packagedExtension() {
  const file = resolve(process.env.KEYLOUPE_VSIX ?? 'build/keyloupe.vsix');
  if (!existsSync(file)) throw new Error(`${file} does not exist. Run "npm run package" first.`);
  return file;
}
