// Standard output. A file or a pipe is written directly, since setting up Node's stream is a tenth of a short command.
import { fstatSync, writeSync } from 'node:fs';

const STDOUT = 1;
const FAILED = 2;

let isDevice: boolean | undefined;
/** Once it is in use, all output goes through it, to stay in order. */
let stream: NodeJS.WriteStream | undefined;
let closed = false;

export function isTerminal(): boolean {
  return (isDevice ??= fstatSync(STDOUT).isCharacterDevice()) && process.stdout.isTTY;
}

export function print(result: string | Uint8Array): void {
  let rest = typeof result === 'string' ? Buffer.from(result) : result;
  try {
    while (rest.length > 0 && !stream && !closed && !isTerminal()) rest = rest.subarray(writeSync(STDOUT, rest));
  } catch (error) {
    // A full pipe that does not block is left to the stream, which waits for it.
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') stop(error as NodeJS.ErrnoException);
  }
  if (rest.length > 0 && !closed) (stream ??= process.stdout.on('error', stop)).write(rest);
}

/** A closed pipe, as from `| head`, is no failure, and the command still ends with its own exit code. */
function stop({ code }: NodeJS.ErrnoException): void {
  closed = true;
  if (code === 'EPIPE' || code === 'EOF') return;
  process.stderr.write(`keyloupe: the output could not be written (${code}). Check where it goes, and try again.\n`);
  process.exit(FAILED);
}
