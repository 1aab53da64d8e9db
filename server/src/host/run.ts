import { spawn } from 'node:child_process';
import { cancelled, UserError } from '../user-error';
import type { RunOptions, RunResult } from './host';

const DEFAULT_TIMEOUT_SECONDS = 60;

export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const { cwd, input, environment, signal, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
  // Windows would otherwise prefer a program of that name in the working directory, which may be the repository.
  process.env.NoDefaultCurrentDirectoryInExePath ??= '1';
  return new Promise((resolve, reject) => {
    const env = { ...process.env, ...environment };
    const child = spawn(program, args, { cwd, env, signal, killSignal: 'SIGKILL', windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      // Its own children may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      const message = `${program} did not finish within ${timeoutSeconds} seconds.`;
      reject(new UserError('program-timeout', message, 'Check your connection and login, then try again.'));
    }, timeoutSeconds * 1000);

    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // A program may exit without reading its input; its status tells the story.
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', (error: NodeJS.ErrnoException) => {
      clearTimeout(timer);
      const message = `${program} could not be started (${error.code}).`;
      reject(
        signal?.aborted ? cancelled() : new UserError('program-missing', message, 'Install it and put it on PATH.'),
      );
    });
    child.on('close', (status) => {
      clearTimeout(timer);
      resolve({ status: status ?? -1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
  });
}
