// sops's error text can quote a file or a server's answer, so it only ever picks one of our own sentences.
import type { RecipientType } from './key';

type Reasons = readonly (readonly [pattern: RegExp, reason: string])[];

const CLOUD_REFUSAL = [
  /AccessDenied|PermissionDenied|Forbidden|permission denied|not authorized/i,
  'your login may not use this key',
] as const;

const BY_TYPE: Readonly<Record<RecipientType, Reasons>> = {
  pgp: [
    [/executable file not found|fork\/exec/, 'GnuPG is not installed'],
    [
      /pinentry|Inappropriate ioctl|cannot open '\/dev\/tty'/i,
      'GnuPG could not ask for its passphrase; set GPG_TTY, or use a graphical pinentry',
    ],
    [/Bad passphrase|Operation cancelled/i, 'GnuPG did not get its passphrase'],
    [/No secret key/i, 'GnuPG does not have this secret key'],
    [/No public key/i, 'GnuPG does not have this public key; add it with `gpg --import`'],
    [/Unusable public key/i, 'this key has expired, is revoked or cannot encrypt'],
  ],
  age: [
    [/executable file not found|plugin not found/, 'its age plugin is not on PATH'],
    [/\/dev\/tty|not a terminal/, 'its age plugin needs a terminal; use the command line'],
    [/no identity matched|did not match|incorrect identity/, 'your plugin identities do not open it'],
  ],
  hc_vault: [
    [/Vault is sealed/i, 'Vault is sealed'],
    [
      /permission denied|missing client token|invalid token/i,
      'Vault refused your token; run `vault login`, or set VAULT_TOKEN',
    ],
    [/key not found|no handler for route/i, 'Vault has no such key'],
    [/message authentication failed|invalid ciphertext/i, 'the key of that name in Vault does not open it'],
  ],
  kms: [
    [
      /ExpiredToken|InvalidClientTokenId|UnrecognizedClient|(retrieve|refresh cached) credentials|config profile/i,
      'you are not logged in to AWS, or the login has expired',
    ],
    CLOUD_REFUSAL,
    [/NotFoundException|DisabledException|KMSInvalidState/, 'AWS has no such key, or it is disabled'],
    [/InvalidCiphertext|IncorrectKey/, 'that key and context do not open it'],
  ],
  gcp_kms: [
    [
      /default credentials|invalid_grant|Unauthenticated/i,
      'you are not logged in to Google Cloud; run `gcloud auth application-default login`',
    ],
    CLOUD_REFUSAL,
  ],
  azure_kv: [[/DefaultAzureCredential|az login/i, 'you are not logged in to Azure; run `az login`'], CLOUD_REFUSAL],
  hckms: [CLOUD_REFUSAL],
};

const ANY_TYPE: Reasons = [
  [/x509:|tls:/, "the server's certificate is not trusted"],
  [/connection refused|no such host|i\/o timeout|deadline exceeded|unreachable/i, 'the server could not be reached'],
  [
    /flag provided but not defined|unknown recipient type|malformed recipient/i,
    'this version of sops is too old for it',
  ],
];

export function sopsFailure(type: RecipientType, status: number, stderr: string): string {
  // sops wraps its lines, and starts each with a bar.
  const text = stderr.replace(/\s+(\|\s+)?/g, ' ');
  const known = [...BY_TYPE[type], ...ANY_TYPE].find(([pattern]) => pattern.test(text));
  return known?.[1] ?? `sops failed with status ${status}; run sops on the file to see why`;
}
