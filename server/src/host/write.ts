import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../encoding';
import { ancestors, fromNative, isInside } from '../paths';
import { UserError } from '../user-error';

export interface Write {
  readonly path: string;
  readonly bytes: Buffer;
  /** The text that the file must still have; none when it must not exist yet. */
  readonly base: string | undefined;
  readonly secret?: boolean;
}

const ignoreSignal = (): undefined => undefined;

/** Replaces a file in one step, keeping its mode and any link to it. On failure the old file is left whole. */
export async function writeAtomically({ path, bytes, base, secret }: Write): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  // With no listener, the library lets a limit on file size end the process without a word.
  if (!process.listeners('SIGXFSZ').includes(ignoreSignal)) process.on('SIGXFSZ', ignoreSignal);
  const refuseIfChanged = (): void => {
    const current = existsSync(path) ? decodeText(readFileSync(path)).text : undefined;
    if (current === base) return;
    if (base === undefined) throw new UserError('exists', `${path} already exists.`, 'Choose another name.');
    throw new UserError('changed', `${path} changed meanwhile, so it was left alone.`, 'Try again.');
  };
  try {
    // A key file goes where the user's own settings say.
    if (!secret) refuseLinkOut(path);
    refuseIfChanged();
    if (base !== undefined) refuseReadOnly(path);
    mkdirSync(dirname(path), { recursive: true, mode: secret ? 0o700 : undefined });
    await writeFileAtomic(path, bytes, {
      mode: secret && base === undefined ? 0o600 : undefined,
      tmpfileCreated: (temporary) => {
        // The library takes a short write, as on a full disk, for a whole one. This call does not.
        writeFileSync(temporary, bytes);
        refuseIfChanged();
      },
    });
  } catch (error) {
    if (error instanceof UserError) throw error;
    const message = `${path} could not be written (${(error as NodeJS.ErrnoException).code}), and is unchanged.`;
    throw new UserError('unwritable', message, 'Check its permissions and the free space.');
  }
}

/** Renaming over a read-only file would succeed, and root has access to any. */
function refuseReadOnly(path: string): void {
  if ((statSync(path).mode & 0o222) === 0)
    throw new UserError('unwritable', `${path} is read-only, so it was left alone.`, 'Make it writable first.');
  accessSync(path, constants.W_OK);
}

/** A committed link must not decide where on the machine a file is written. Nothing in .git is committed. */
function refuseLinkOut(path: string): void {
  const existing = [...ancestors(fromNative(path, process.platform))].filter((part) => existsSync(part));
  const root = existing.find((folder) => existsSync(`${folder}/.git`));
  if (!root || path.includes('/.git/')) return;
  const real = (part: string): string => fromNative(realpathSync.native(part), process.platform);
  if (isInside(real(root), real(existing[0] ?? root))) return;
  const message = `${path} leads out of the repository through a link, so it was not written.`;
  throw new UserError('unwritable', message, 'Name the real path, or replace the link.');
}
