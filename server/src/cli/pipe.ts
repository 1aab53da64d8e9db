import { resolve } from '../paths';
import { UserError } from '../user-error';
import { workingDirectory } from './context';
import { readStandardInput } from './terminal';

/** Manifests from standard input, under a path that reports show as `<stdin>`. */
export async function readPipe(): Promise<{ path: string; bytes: Uint8Array }> {
  if (process.stdin.isTTY) {
    throw new UserError('usage', 'Nothing is piped in.', 'Put `kustomize build DIR |` before the command.');
  }
  return { path: resolve(workingDirectory(), '<stdin>'), bytes: await readStandardInput() };
}
