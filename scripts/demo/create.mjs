// Builds the demo repository, with new throwaway keys beside it. Each file in parts/ adds one feature's share.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLI } from '../lsp-client.mjs';

/** A part exports `create(demo)`, and `tour(server, show)` for what `npm start` prints. */
export async function demoParts() {
  const names = readdirSync(fileURLToPath(new URL('parts', import.meta.url))).sort();
  return Promise.all(names.map((name) => import(`./parts/${name.replace('.mjs', '')}.mjs`)));
}

/** An environment in which only the demo's keys are found. */
export function demoEnvironment(home, keyFiles) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(SOPS_|FLUX_SOPS_|SEALED_SECRETS_)/.test(name));
  const homes = { HOME: home, USERPROFILE: home, XDG_CONFIG_HOME: home, APPDATA: home };
  return { ...Object.fromEntries(inherited), ...homes, KEYLOUPE_KEY_FILES: keyFiles.join(delimiter) };
}

export async function createDemo(folder) {
  const repository = join(folder, 'repository');
  const keyFiles = [];
  mkdirSync(repository, { recursive: true });
  const write = (path, content) => {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), content);
  };
  const read = (path) => readFileSync(join(repository, path), 'utf8');
  const cli = (args, input) => {
    const env = demoEnvironment(folder, keyFiles);
    return execFileSync(process.execPath, [CLI, ...args], {
      cwd: repository,
      env,
      input,
      stdio: 'pipe',
      encoding: 'utf8',
    });
  };
  const demo = {
    repository,
    /** The keys that the person in the demo holds. */
    keyFiles,
    keyPath: (name) => join(folder, 'keys', name),
    /** Public keys by name, for later parts. */
    recipients: {},
    cli,
    read,
    write,
    append: (path, content) => write(path, (existsSync(join(repository, path)) ? read(path) : '') + content),
    encrypt: (path, plaintext, flags = []) =>
      write(path, cli(['encrypt', '-', '--filename-override', path, ...flags], plaintext)),
  };
  // Its own repository, or the checkout around it would be taken as the context.
  try {
    execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd: repository });
  } catch {
    mkdirSync(join(repository, '.git'), { recursive: true });
  }
  for (const part of await demoParts()) await part.create(demo);
  return { repository, keyFiles };
}
