// Where private keys are looked for. As in sops, all places are pooled, and a broken one does not block the others.
import type { Host } from '../host/host';
import { fromNative, resolve } from '../paths';
import { UserError } from '../user-error';
import { Plaintext } from './plaintext';

const MAX_KEY_FILE_BYTES = 8 * 1024 * 1024;

export interface KeyOptions {
  /** Files or folders that the user named, and the flag or setting that named them. */
  readonly files: readonly string[];
  readonly filesOrigin: string;
  /** What relative paths count from. */
  readonly baseFolder: string;
  /** Keys from the editor's secret storage. */
  readonly stored?: () => Promise<readonly string[]>;
  readonly sopsPath?: string;
  /** The addresses, services and plugins that the user has agreed to ahead of time. */
  readonly allow?: readonly string[];
  /** The process runs one command. What was refused or has failed is then not tried again, and the command goes on. */
  readonly oneCommand?: boolean;
  /** Shows that a program is running, and lets the user cancel it. */
  readonly watch?: <T>(title: string, work: (signal: AbortSignal) => Promise<T>) => Promise<T>;
}

export interface KeyCommand {
  readonly variable: string;
  readonly line: string;
  /** How the recipients start that it has keys for. */
  readonly prefix: 'age1' | 'ssh-';
}

/** `named`: the user gave it to Keyloupe. `ssh`: a place for SSH keys. `sops`: any other that sops or Flux reads. */
export type SourceRole = 'named' | 'ssh' | 'sops';

export interface KeySource {
  /** For people: a variable, or a path and what named it. */
  readonly place: string;
  /** Changes when the content may have. */
  readonly version: string;
  readonly role: SourceRole;
  readonly path?: string;
  readonly command?: KeyCommand;
  /** Empty when there is nothing there. Throws a UserError when there should be. */
  read(): readonly Plaintext[] | Promise<readonly Plaintext[]>;
}

type Place = Omit<KeySource, 'role'>;

export function keySources(host: Host, options: KeyOptions): KeySource[] {
  const named = (origin: string, paths: readonly string[]): Place[] =>
    paths.filter(Boolean).flatMap((path) => filesAt(host, expandPath(host, options.baseFolder, path), origin));
  const list = host.environment('KEYLOUPE_KEY_FILES')?.split(host.platform === 'win32' ? ';' : ':') ?? [];
  const pathVariable = (name: string, paths: readonly string[] = [host.environment(name) ?? '']): Place[] =>
    host.environment(name) ? named(name, paths) : [variable(host, name)];
  const as = (role: SourceRole, places: readonly Place[]): KeySource[] => places.map((place) => ({ ...place, role }));
  return [
    ...as('named', [
      ...named(options.filesOrigin, options.files),
      ...(options.stored ? [storage(options.stored)] : []),
      ...pathVariable('KEYLOUPE_KEY_FILES', list),
    ]),
    ...as('sops', [
      variable(host, 'SOPS_AGE_KEY'),
      ...pathVariable('SOPS_AGE_KEY_FILE'),
      command(host, 'SOPS_AGE_KEY_CMD', 'age1'),
      file(host, defaultAgeKeyFile(host), undefined),
      variable(host, 'FLUX_SOPS_AGE_KEY'),
    ]),
    ...as('ssh', [
      ...pathVariable('SOPS_AGE_SSH_PRIVATE_KEY_FILE'),
      command(host, 'SOPS_AGE_SSH_PRIVATE_KEY_CMD', 'ssh-'),
      ...['id_ed25519', 'id_rsa'].map((name) => file(host, resolve(host.homeDirectory, `.ssh/${name}`), undefined)),
    ]),
  ];
}

/** The file that sops reads without being told. */
export function defaultAgeKeyFile(host: Host): string {
  const { platform, homeDirectory } = host;
  const configured = host.environment(platform === 'win32' ? 'APPDATA' : 'XDG_CONFIG_HOME');
  const standard = { win32: 'AppData/Roaming', darwin: 'Library/Application Support' }[platform] ?? '.config';
  return resolve(homeDirectory, `${fromNative(configured || standard, platform)}/sops/age/keys.txt`);
}

/** A path as the user wrote it, perhaps with `~`, in our form. */
export function expandPath(host: Host, baseFolder: string, path: string): string {
  const portable = fromNative(path, host.platform).replace(/^~(?=\/|$)/, () => host.homeDirectory);
  return resolve(baseFolder, portable);
}

function variable(host: Host, name: string): Place {
  const value = host.environment(name);
  return { place: name, version: '', read: () => (value ? [new Plaintext(value)] : []) };
}

function command(host: Host, name: string, prefix: KeyCommand['prefix']): Place {
  const line = host.environment(name);
  return { place: name, version: '', read: () => [], command: line ? { variable: name, line, prefix } : undefined };
}

function storage(stored: () => Promise<readonly string[]>): Place {
  const read = async (): Promise<Plaintext[]> => (await stored()).map((text) => new Plaintext(text));
  return { place: "the editor's secret storage", version: '', read };
}

function filesAt(host: Host, path: string, origin: string): Place[] {
  // A key pasted where its path belongs must not be shown as the place.
  if (/AGE-(SECRET-KEY|PLUGIN)-|PRIVATE KEY-----/.test(path)) {
    const error = new UserError('bad-key', 'It holds a key where the path of a key file belongs.', '');
    return [{ place: origin, version: '', read: () => Promise.reject(error) }];
  }
  if (host.stat(path)?.kind !== 'directory') return [file(host, path, origin)];
  const children = (host.listDirectory(path) ?? []).map(({ name }) => resolve(path, `./${name}`));
  const files = children.filter((child) => host.stat(child)?.kind === 'file').sort();
  if (files.length === 0) return [{ place: `${path} (${origin})`, version: '', read: () => [] }];
  return files.map((child) => file(host, child, origin));
}

function file(host: Host, path: string, origin: string | undefined): Place {
  const status = host.stat(path);
  const read = (): Plaintext[] => {
    if (status && status.size > MAX_KEY_FILE_BYTES) throw new UserError('bad-key', 'It is too large for a key.', '');
    const bytes = host.readFile(path);
    if (!bytes && origin) throw new UserError('bad-key', 'There is no such file.', '');
    return bytes ? [new Plaintext(bytes)] : [];
  };
  // A pipe, as from <(command), can be read only once.
  const version = status?.kind === 'file' ? `${status.size} ${status.modified}` : '';
  return { place: origin ? `${path} (${origin})` : path, path, version, read };
}
