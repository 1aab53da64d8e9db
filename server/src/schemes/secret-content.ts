// Telling a credential from the harmless things that Secrets also hold.
import { decodeBase64 } from '../bytes';
import { holdsAgeIdentity } from '../keys';

const PLACEHOLDERS = [
  ['${', '}'],
  ['{{', '}}'],
  ['<path:', '>'],
] as const;
// Tekton and shells write `$(params.token)` and `$(cat token)`.
const REFERENCE =
  /^(\$[A-Z\d_]+|\$\([\w-]+([.\s].*)?\)|<[\w-]+>([ ,:/]+<[\w-]+>){0,20}|ref\+\w+:\/\/\S+|op:\/\/.+|vault:[^\s#]+#\S+)$/;
// `$password`, or Argo CD's `$oidc.clientSecret` and `$a-secret:key`.
const DOLLAR_NAME = /^\$(\w+|[a-z][\w-]*[.:][\w.:-]+)$/;
// A name has a digit or two, as in `oauth2` and `k8s`. A password that starts with a dollar has more.
const MANY_DIGITS = /\d[a-z]*\d[a-z]*\d/i;
const CREDENTIAL_WORDS =
  /^(.*pass(word|wd|phrase)?|pwd?|.*secret|.*token|.*key|credentials?|creds|auth|pin|salt|dsn|webhook|dockerconfigjson)$/;
const SETTING_WORDS =
  /^(id|(user|host|db)?name|user|login|email|host|port|url|uri|endpoint|address|server|domain|region|zone|bucket|database|db|namespace|project|tenant|issuer|type|mode|method|provider|driver|version|level|enabled?|insecure|timezone|tz|path|file|scopes?|sslmode|proxy|ip|cidr|point|[fl]name|role|repo(sitory)?|retention|count|timeout|interval)$/;
const PRIVATE_KEY =
  /-----BEGIN ((?:RSA |EC |DSA |ED25519 |OPENSSH |PGP )?PRIVATE KEY(?: BLOCK)?)-----(?:\s|\\[nr]|(?:Version|Comment): [^\n\\]{0,200}(?=[\n\\])){1,200}(?:[A-Za-z0-9+/]\s{0,40}){60}/;

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_WORDS.test(wordsOf(name).at(-1) ?? '');
}

/** True when something else fills the value in, as with `${DB_PASSWORD}`. */
export function isSubstituted(text: string): boolean {
  const isOpenedAndClosed = ([open, close]: readonly [string, string]): boolean =>
    text.includes(open) && text.includes(close, text.indexOf(open) + open.length);
  const value = text.trim();
  if (REFERENCE.test(value) || (DOLLAR_NAME.test(value) && !MANY_DIGITS.test(value))) return true;
  return text.length < 65_536 && (/\$\(\w+\)/.test(text) || PLACEHOLDERS.some(isOpenedAndClosed));
}

/** Whether a Secret may hold this in clear: nothing, a reference, a setting, public material, or a SOPS file. */
export function isHarmless(name: string, text: string): boolean {
  const value = text.trim();
  if (holdsPrivateKey(value)) return false;
  if (/^(|\{\}|true|false)$/.test(value) || isSubstituted(value) || value.includes('ENC[AES256_GCM,')) return true;
  if (/^(-----BEGIN (CERTIFICATE|(RSA |PGP )?PUBLIC KEY)|ssh-(rsa|ed25519) |ecdsa-sha2-|age1[a-z0-9]{58})/.test(value))
    return true;
  if (/known_hosts$|\.pub$/.test(name) || /^\/(var|run|etc|mnt)(\/[\w.-]+){1,20}$/.test(value)) return true;
  // JSON with no text in it but its keys, such as Argo CD's entry for its own cluster.
  if (value.startsWith('{"') && /^[{}\s,]*$/.test(value.replace(/"\w+":\s*(true|false)?/g, ''))) return true;
  if (/^\d{1,3}(ms|[smh])?$/.test(value) && !isCredentialName(name)) return true;
  const words = wordsOf(name);
  const urlWithLogin = /:\/\/[^/\s:]*:[^/\s]*@|[?&](token|key|password|sig)=/.test(value) || words.includes('webhook');
  return SETTING_WORDS.test(words.at(-1) ?? '') && !urlWithLogin && !value.includes('\n');
}

/** Only an unmistakable one: a whole, unencrypted PEM body, or an age identity with a valid checksum. */
export function holdsPrivateKey(text: string): boolean {
  return (text.includes('PRIVATE KEY') && PRIVATE_KEY.test(text)) || holdsAgeIdentity(text);
}

/** What a value under a Secret's field stands for. Text that is not base64 is taken as it is. */
export function secretText(field: string | number | undefined, source: string): string {
  return field === 'data' ? (decodeBase64(source)?.toString() ?? source) : source;
}
