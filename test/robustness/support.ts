import { keyloupe } from '../support/cli';
import { myKey, SECRET_RULE } from '../support/keys';
import { cipher, paas, secrets, small, URL_A } from '../support/paas';
import { controller, keyBackup, sealedSecret } from '../support/sealed';
import { encrypted, secret, testWorkspace } from '../support/workspace';

export const PASSWORD = 'tulip-orchard-42';

const plainSecret = secret(`stringData:\n  user: "shop"\n  password: ${PASSWORD}\n`);
const whole = (plaintext, name) => encrypted(plaintext, { name, rule: '' });

/** One sound file of each scheme and format, and the key in it that holds PASSWORD. */
export const SAMPLES = {
  'db.sops.yaml': { key: 'password', text: await encrypted(plainSecret) },
  'db.sealed.yaml': {
    key: 'password',
    text: sealedSecret({ user: controller.seal('shop'), password: controller.seal(PASSWORD) }),
  },
  'paas.yaml': { key: URL_A, text: paas(secrets(cipher(PASSWORD))) },
  'db.json': { key: 'password', text: await whole(`{\n\t"user": "shop",\n\t"password": "${PASSWORD}"\n}\n`, 'a.json') },
  'db.env': { key: 'password', text: await whole(`user=shop\npassword=${PASSWORD}\n`, 'a.env') },
  'db.ini': { key: 'db.password', text: await whole(`[db]\nuser = shop\npassword = ${PASSWORD}\n`, 'a.ini') },
  'db.bin': { key: undefined, text: await whole(PASSWORD, 'a.bin') },
};

/** What it takes to read and write all the samples. */
export const SETUP = {
  '.sops.yaml': `creation_rules:
  - path_regex: \\.yaml$
    age: ${myKey.recipient}
    ${SECRET_RULE}
  - age: ${myKey.recipient}
`,
  '.keyloupe.yaml': `sealedSecrets:
  - path: "*.sealed.yaml"
    certificate: certs/prod.pem
paas:
  - path: paas.yaml
    publicKey: certs/paas.pub
`,
  'certs/prod.pem': controller.pem,
  'certs/paas.pub': small.publicPem,
};

export const KEY_FILES = {
  '/keys/age.txt': myKey.text,
  '/keys/backup.yaml': keyBackup([controller]),
  '/keys/paas.pem': small.privatePem,
};

export const repositoryWith = (files) =>
  testWorkspace({ ...SETUP, ...KEY_FILES, ...files }, { environment: { KEYLOUPE_KEY_FILES: '/keys' } });

/** The CLI with little memory. The time-out only turns a hang into a failure. */
export const capped = (folder, args, { env, megabytes = 256, ...options } = {}) =>
  keyloupe(folder, args, {
    env: { NODE_OPTIONS: `--max-old-space-size=${megabytes}`, ...env },
    timeout: 200_000,
    killSignal: 'SIGKILL',
    ...options,
  });

export function checkCapped(folder, args = [], options = {}) {
  const { status, stdout, stderr } = capped(folder, ['check', '--format', 'json', ...args], options);
  if (status !== 0 && status !== 1) throw new Error(`check ended with ${status}: ${stderr.slice(0, 500)}`);
  return JSON.parse(stdout);
}

export const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');
