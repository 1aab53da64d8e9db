// Telling a password from a name, a setting or an example, where nothing but its key says that it is one.
import { type Address, type Document, lookup, type Path, type Span, textAt } from '../document';
import { isRandomBase64 } from './remnant';
import { holdsPrivateKey, isCredentialName, isHarmless, isSubstituted, wordsOf } from './secret-content';

/** `sure` is a value that looks made to be secret; `likely` is any other literal under a password's name. */
export type Evidence = 'sure' | 'likely';

const PASSWORD_NAME = /(password|passwd|passphrase|(^| )(pass|pwd|pw))$/;
const TOKEN_NAME =
  /(token|secret|credentials?|salt|(^| )(psk|pat)|(api|access|secret|private|encryption|license|master|signing|auth|app|account|admin|shared|session|cookie) ?key( base)?)$/;
const PART_OF_EITHER = /pass|pw|token|secret|credential|salt|psk|pat|key/i;
const OTHER_THING =
  /^(existing|use|enable|disable|allow|require|generate|create|show|skip|has|is|change|reset|forgot)|(^| )(public|publishable|hashed|encrypted|sealed|proxy pass$)/;
const STAND_IN =
  /change.?(me|it|this)|replace|placeholder|example|sample|dummy|fake|redacted|fixme|not.?(used|set|real|needed|a.?secret)|unused|(^|[^a-z])(your|todo|tbd|insert|here|test|stub)([^a-z]|$)|xxx|\*\*\*|\.\.\.|\u2026|^(my|some|the|a|1)?[-_]?(password|passwd|secret|token|pass|key)$/i;
const NO_VALUE = /^(true|false|yes|no|on|off|none|null|nil|auto|default|enabled|disabled|required|optional|[\W0]*)$/i;
// Variables in the spelling of one program or another, paths, `a-secret/KEY`, addresses, and hashes of passwords.
const POINTS_ELSEWHERE =
  /^(<.*>|\[.*\]|\{.*\}|%.*%|__.*__|@.*@|\$[_A-Z]\w*([{(].*)?|[A-Z][A-Z\d]*(_[A-Z\d]+)+|[~.]{0,2}(\/[\w.@-]+)+|[a-z][a-z\d]*(-[a-z\d]+)+\/[\w.-]+|(env|file|secret|os\.environ|ENV)[:/.].*|[a-z][\w+.-]*:\/\/.*|arn:.*|\$(2[abxy]?|[156y]|apr1|argon2\w*|pbkdf2[\w-]*|scrypt)\$.*|\{[A-Z\d-]+\}.*)$/s;
const CIPHERTEXT = /ENC\[|\$ANSIBLE_VAULT|-----BEGIN /;
const LOGIN_IN_URL = /\b[a-z][a-z\d+.-]{0,30}:\/\/[^\s:/@"']{0,200}:([^\s/@"']{1,500})@([^\s/:"']*)/g;
const PASSWORD_IN_QUERY = /[?&;](?:password|passwd|pwd)=([^\s&;"']{1,500})/gi;
const REGISTRY_LOGIN = /"auth":\s{0,9}"([A-Za-z0-9+/=]+)"/g;
const LONG_PASSPHRASE = 20;
// `name: value`, `NAME=value`, `"name":"value"` and `--name=value`, in whatever language.
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{2,80})["']?[ \t]{0,40}(?::[ \t]{1,40}|:(?=")|=[ \t]{0,40})(?:"([^"\n]{4,1000})"|'([^'\n]{4,1000})'|([^\s"'][^\s,;"']{3,1000}))/g;
const LOOKS_LIKE_CODE = /[([{`]|\$\w|^[a-z_]+(\.[a-z_]+)+$|^[*&!]\w[\w-]*$/i;
const LONGEST_EXAMPLE = 64;
// An RSA ciphertext, as a chart takes it for a SealedSecret, is longer than any password.
const SHORTEST_CIPHERTEXT = 344;

/** Whether `text`, written in clear under the key or variable `name`, is a credential. */
export function credentialIn(name: string, text: string): Evidence | undefined {
  if (holdsPrivateKey(text)) return 'sure';
  const value = text.trim();
  const inUrl = passwordsInUrls(value).map(evidenceOfPassword);
  if (inUrl.some(Boolean)) return inUrl.includes('sure') ? 'sure' : 'likely';
  if (!mayNameCredential(name)) return undefined;
  const words = wordsOf(name).join(' ');
  if (OTHER_THING.test(words)) return undefined;
  if (PASSWORD_NAME.test(words)) return evidenceOfPassword(value);
  // Under `secret` or `secretKey`, ordinary words name a Secret or one of its keys.
  return TOKEN_NAME.test(words) && evidenceOfPassword(value) === 'sure' && !isIdentifier(value) ? 'sure' : undefined;
}

/** A quick look: under any other name, only a URL or a private key is a credential. */
export function mayNameCredential(name: string): boolean {
  return PART_OF_EITHER.test(name);
}

export interface Credential {
  readonly name: string;
  readonly text: string;
  readonly span: Span;
  readonly evidence: Evidence;
}

/** Those in a text of no known format, such as a script, a comment or a program's configuration. */
export function credentialsInText(source: string): Credential[] {
  const assigned = [...source.matchAll(ASSIGNMENT)].flatMap(
    ({ index, 0: whole, 1: name = '', 2: a, 3: b, 4: bare }) => {
      const text = a ?? b ?? bare ?? '';
      if (text.includes('://') || (bare !== undefined && LOOKS_LIKE_CODE.test(bare))) return [];
      return { name, text, start: index + whole.lastIndexOf(text) };
    },
  );
  const inUrls = passwordsInUrls(source).map((text) => ({
    name: "a URL's password",
    text,
    start: source.indexOf(text),
  }));
  return [...assigned, ...inUrls].flatMap(({ name, text, start }) => {
    const evidence = credentialIn(name, text);
    return evidence ? { name, text, evidence, span: { start, end: start + text.length } } : [];
  });
}

/** For a value that is meant to be secret, such as a Secret's: any literal counts, unless it is harmless or an example. */
export function evidenceAmongSecrets(name: string, text: string): Evidence | undefined {
  const value = text.trim();
  const isSetting = /^[A-Z]+(_[A-Z]+)+=[^=]/.test(value);
  const within = isSetting || /[\s{]/.test(value) ? credentialsInText(value) : [];
  if (within.some(({ evidence }) => evidence === 'sure')) return 'sure';
  // The line's own name tells what it holds.
  if (isSetting && !holdsPrivateKey(value)) return isHarmless(name, value) ? undefined : 'likely';
  if (credentialIn(name, value) === 'sure') return 'sure';
  if (registryPasswordsIn(value).some((password) => evidenceOfPassword(password) === 'sure')) return 'sure';
  if (isHarmless(name, value) || isExample(value)) return undefined;
  return isHardToGuess(name, value) && !isRandomBase64(value, SHORTEST_CIPHERTEXT) ? 'sure' : 'likely';
}

/** Under a name that says nothing, it takes more to rule out an id or a setting. */
function isHardToGuess(name: string, value: string): boolean {
  const evidence = evidenceOfPassword(value);
  if (isCredentialName(name))
    return (
      evidence === 'sure' ||
      (!!evidence && value.length >= LONG_PASSPHRASE && !/pass|secret|key|token|test/i.test(value))
    );
  const isMixed = [/[a-z]/, /[A-Z]/, /\d.*\d.*\d/].every((kind) => kind.test(value.slice(0, LONGEST_EXAMPLE)));
  return isRandomBase64(value, 24) || (evidence === 'sure' && isMixed && /^[^./:@]{16,}$/.test(value));
}

function registryPasswordsIn(config: string): string[] {
  return [...config.matchAll(REGISTRY_LOGIN)].map(([, login = '']) =>
    Buffer.from(login, 'base64')
      .toString()
      .replace(/^[^:]*:?/, ''),
  );
}

function isExample(value: string): boolean {
  if (value.length > LONGEST_EXAMPLE || value.includes('\n')) return false;
  return /^(<.*>|__.*__)$/.test(value) || (STAND_IN.test(value) && !value.includes('://') && !looksMadeUp(value));
}

export function passwordsInUrls(text: string): string[] {
  if (!text.includes('://')) return [];
  return [...text.matchAll(LOGIN_IN_URL), ...text.matchAll(PASSWORD_IN_QUERY)].flatMap(([, password = '']) =>
    /^\$|^%s$|[{}]/.test(password) ? [] : password,
  );
}

function evidenceOfPassword(value: string): Evidence | undefined {
  if (isStandIn(value) || /\s/.test(value) || CIPHERTEXT.test(value) || isRandomBase64(value, SHORTEST_CIPHERTEXT))
    return undefined;
  if (looksMadeUp(value)) return 'sure';
  return value.length >= 4 ? 'likely' : undefined;
}

/** Text that holds a credential's place: an example, a variable, a path. */
function isStandIn(value: string): boolean {
  if (NO_VALUE.test(value) || isSubstituted(value) || POINTS_ELSEWHERE.test(value)) return true;
  // Random letters spell a short word now and then.
  return STAND_IN.test(value) && !(isRandomBase64(value, 24) && !/example|xxxx/i.test(value));
}

/** Made up to be hard to guess: three kinds of character, or a long run of letters and digits. */
function looksMadeUp(value: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[^\w./:-]/].filter((kind) => kind.test(value)).length;
  const isMixed = (run: string): boolean => run.length >= 12 && /\d[a-z]+\d/i.test(run);
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
  return (value.length >= 8 && kinds >= 3) || isUuid || value.split(/[^a-z\d]/i).some(isMixed);
}

/** Words in camel case, such as `s3SecretKey`. */
function isIdentifier(value: string): boolean {
  return /^[a-z]+\d{0,2}([A-Z][a-z]{2,}\d{0,2})+$/.test(value);
}

/** Its key; in `{ name: DB_PASSWORD, value: … }` that name, and in a JSON patch the key that it sets. */
export function nameOfValue(document: Document, { root, path }: Address): string {
  const key = lastKeyOf(path);
  if (key !== 'value') return key;
  const parent = path.slice(0, -1);
  const map = lookup(document, { root, path: parent });
  const patched = textAt(map, 'op') && textAt(map, 'path')?.split('/').at(-1);
  return textAt(map, 'name') ?? patched ?? lastKeyOf(parent);
}

export function lastKeyOf(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}
