import { accessSync, constants, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../encoding';
import { UserError } from '../user-error';

export interface Write {
  readonly path: string;
  readonly bytes: Buffer;
  /** The text that the file must still have; none when it must not exist yet. */
  readonly base: string | undefined;
  readonly secret?: boolean;
}

/** Replaces a file in one step, keeping its mode and any link to it. On failure the old file is left whole. */
export async function writeAtomically({ path, bytes, base, secret }: Write): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  const refuseIfChanged = (): void => {
    const current = existsSync(path) ? decodeText(readFileSync(path)).text : undefined;
    if (current === base) return;
    if (base === undefined) throw new UserError('exists', `${path} already exists.`, 'Choose another name.');
    throw new UserError('changed', `${path} changed meanwhile, so it was left alone.`, 'Try again.');
  };
  try {
    refuseIfChanged();
    // Renaming over a read-only file would succeed.
    if (base !== undefined) accessSync(path, constants.W_OK);
    mkdirSync(dirname(path), { recursive: true, mode: secret ? 0o700 : undefined });
    await writeFileAtomic(path, bytes, {
      mode: secret && base === undefined ? 0o600 : undefined,
      tmpfileCreated: refuseIfChanged,
    });
  } catch (error) {
    if (error instanceof UserError) throw error;
    const message = `${path} could not be written (${(error as NodeJS.ErrnoException).code}), and is unchanged.`;
    throw new UserError('unwritable', message, 'Check its permissions and the free space.');
  }
}
