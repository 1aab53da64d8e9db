// The passwords that have been decrypted in a repository, to find them where they also stand in clear.
import { remember } from '../collections';
import { type Document, type Path, type Span } from '../document';
import type { Repository } from '../repository';
import { credentialIn, credentialsInText, type Evidence, nameOfValue, passwordsInUrls } from '../schemes/credentials';
import type { ProtectedValue, Revealed } from '../schemes/scheme';
import { secretText } from '../schemes/secret-content';

// A shorter text turns up by chance, and so does a plain word of less than twice that.
const SHORTEST = 8;
const SHORTEST_PLAIN = 16;
const LONGEST = 4096;
const WORD_START = new RegExp(`(?<![A-Za-z0-9])(?=(\\S{${SHORTEST}}))`, 'g');

export interface KnownSecret {
  readonly text: string;
  readonly evidence: Evidence;
  readonly file: string;
  readonly path: Path;
  readonly span: Span;
}

export class KnownSecrets {
  private readonly byFile = new Map<string, readonly KnownSecret[]>();
  private readonly byStart = new Map<string, Set<KnownSecret>>();
  private hasNews = false;

  /** Replaces what was known of the file, so that its passwords go when no key opens it any more. */
  learn(document: Document, revealed: ReadonlyMap<ProtectedValue, Revealed>): void {
    const secrets = [...revealed].flatMap(([value, { plaintext }]) => secretsIn(document, value, plaintext?.text()));
    this.replace(document.path, secrets);
  }

  forget(file: string): void {
    this.replace(file, []);
  }

  /** Whether a password came since this was last asked. Any file may hold it. */
  takeNews(): boolean {
    const { hasNews } = this;
    this.hasNews = false;
    return hasNews;
  }

  /** Each place where one stands as a word of its own. */
  *foundIn(text: string): Iterable<{ span: Span; secret: KnownSecret }> {
    if (this.byFile.size === 0) return;
    for (const { index: start, 1: first = '' } of text.matchAll(WORD_START)) {
      const candidates = this.byStart.get(first);
      if (!candidates) continue;
      const standsHere = (one: KnownSecret): boolean =>
        text.startsWith(one.text, start) && !/[A-Za-z0-9]/.test(text.charAt(start + one.text.length));
      // Of several files with one password, the same is named whichever was opened first.
      const [secret] = [...candidates].filter(standsHere).sort((a, b) => a.file.localeCompare(b.file, 'en'));
      if (secret) yield { span: { start, end: start + secret.text.length }, secret };
    }
  }

  private replace(file: string, secrets: readonly KnownSecret[]): void {
    const before = this.byFile.get(file) ?? [];
    const texts = new Set(before.map(({ text }) => text));
    this.hasNews ||= secrets.some(({ text }) => !texts.has(text));
    for (const secret of before) {
      const same = this.byStart.get(startOf(secret));
      if (same?.delete(secret) && same.size === 0) this.byStart.delete(startOf(secret));
    }
    for (const secret of secrets) remember(this.byStart, startOf(secret), () => new Set<KnownSecret>()).add(secret);
    if (secrets.length > 0) this.byFile.set(file, secrets);
    else this.byFile.delete(file);
  }
}

function startOf({ text }: KnownSecret): string {
  return text.slice(0, SHORTEST);
}

const known = new WeakMap<Repository, KnownSecrets>();

export function knownSecretsOf(repository: Repository): KnownSecrets {
  return remember(known, repository, () => new KnownSecrets());
}

/** The value itself, or the passwords within a URL or a file that it holds; each also in base64. */
function secretsIn(document: Document, value: ProtectedValue, stored: string | undefined): KnownSecret[] {
  if (stored === undefined || stored.length < SHORTEST) return [];
  const { path, span } = value;
  const whole = (path.length === 2 ? secretText(path[0], stored) : stored).trim();
  const candidates = whole.includes('\n')
    ? credentialsInText(whole).map(({ name, text }) => ({ name, text }))
    : [{ name: nameOfValue(document, value), text: whole }];
  return candidates
    .flatMap((one) =>
      one.text.includes('://') ? passwordsInUrls(one.text).map((text) => ({ name: 'password', text })) : one,
    )
    .flatMap(({ name, text }) => {
      const evidence = text.length <= LONGEST ? credentialIn(name, text) : undefined;
      if (!evidence || text.length < (evidence === 'sure' ? SHORTEST : SHORTEST_PLAIN)) return [];
      const forms = [text, Buffer.from(text).toString('base64')];
      return forms.map((form) => ({ text: form, evidence, file: document.path, path, span }));
    });
}
