import { UserError } from '../user-error';
import type { Reply } from './host';

const LARGEST_REPLY = 4 * 1024 * 1024;

export async function postJson(url: string, body: string, timeoutSeconds: number): Promise<Reply> {
  const { origin } = new URL(url);
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    const headers = { 'content-type': 'application/json', accept: 'application/json' };
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > LARGEST_REPLY)
        throw new UserError('network', `The answer of ${origin} is too large.`, 'Check the address.');
      chunks.push(chunk);
    }
    return { status: response.status, body: Buffer.concat(chunks).toString() };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (signal.aborted)
      throw new UserError('network-timeout', `${origin} did not answer in ${timeoutSeconds} seconds.`, 'Try again.');
    const code = (error as { cause?: NodeJS.ErrnoException }).cause?.code ?? 'no connection';
    const hint = /CERT|SIGNATURE/.test(code)
      ? 'If your organisation has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS.'
      : 'Check the address and your connection.';
    throw new UserError('network', `${origin} could not be reached (${code}).`, hint);
  }
}
