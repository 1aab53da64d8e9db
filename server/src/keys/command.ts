// SOPS_AGE_KEY_CMD and SOPS_AGE_SSH_PRIVATE_KEY_CMD: a program of the user's that prints keys.
import type { Host } from '../host/host';
import { UserError } from '../user-error';
import type { ParsedKeys, WrappedKey } from './key';
import { parseKeys } from './parse';
import { Plaintext } from './plaintext';
import type { KeyCommand } from './sources';

/** Long enough to answer a password manager, or to touch a token. */
export const TIMEOUT_SECONDS = 120;

const WORD = /(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|(\S)/gs;
const QUOTED = /\\(.)|"((?:[^"\\]|\\.)*)"|'([^']*)'/gs;

/** As a shell splits a line, but expanding nothing. Undefined when a quote is left open. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  for (const [word, stray] of line.matchAll(WORD)) {
    if (word.startsWith('#')) break;
    if (stray) return undefined;
    const unquote = (_: string, escaped?: string, double?: string, single?: string): string =>
      escaped ?? double?.replace(/\\(.)/gs, '$1') ?? single ?? '';
    words.push(word.replace(QUOTED, unquote));
  }
  return words;
}

/** Neither the command line nor its output is ever quoted: either may hold a secret. */
export async function runKeyCommand(
  host: Host,
  { variable, line, prefix }: KeyCommand,
  wrapped: WrappedKey,
  signal: AbortSignal,
): Promise<ParsedKeys> {
  const failed = (what: string, code = 'key-command'): UserError => new UserError(code, `${variable} ${what}`, '');
  const [program, ...args] = splitWords(line) ?? [];
  if (!program) throw failed('is not a command; look at its quotes');
  // sops passes an SSH key's comment too. It comes from the repository, so only a harmless one gets through.
  const label = wrapped.fields.get('recipient');
  const SOPS_AGE_RECIPIENT = typeof label === 'string' && /^[\w +/=@.:-]+$/.test(label) ? label : wrapped.id;
  const { status, stdout } = await host
    .run(program, args, { environment: { SOPS_AGE_RECIPIENT }, timeoutSeconds: TIMEOUT_SECONDS, signal })
    .catch((error: unknown) => {
      const code = error instanceof UserError ? error.code : undefined;
      if (code === 'program-missing') throw failed('names a program that could not be started', code);
      throw code === 'program-timeout' ? failed(`did not finish within ${TIMEOUT_SECONDS} seconds`, code) : error;
    });
  if (status !== 0) throw failed(`failed with status ${status}`);
  const found = await parseKeys(new Plaintext(stdout), { ssh: prefix === 'ssh-' });
  if (found.keys.length > 0 || found.locked?.length || found.plugins?.length) return found;
  throw failed(`printed no key. ${found.problems.join(' ').replace(/\.$/, '')}`);
}
