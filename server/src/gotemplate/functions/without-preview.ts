import { define, type Family } from './define';

const random = define(['length int'], 'string');
const dateInZone = define(['layout string', 'time any', 'zone string'], 'string');
const dateModify = define(['duration string', 'time any'], 'time');
const toDate = define(['layout string', 'text string'], 'time');
const subject = ['commonName string', 'ips any', 'dnsNames any', 'days int'] as const;

/** Known by signature only. Most depend on chance, the clock, the time zone, the environment or the network. */
export const withoutPreview: Family = {
  env: define(['name string'], 'string'),
  expandenv: define(['text string'], 'string'),
  getHostByName: define(['name string'], 'string'),

  randAlpha: random,
  randAlphaNum: random,
  randAscii: random,
  randBytes: random,
  randNumeric: random,
  randInt: define(['min int', 'max int'], 'int'),
  shuffle: define(['text string'], 'string'),
  uuidv4: define([], 'string'),

  now: define([], 'time'),
  ago: define(['time any'], 'string'),
  date: define(['layout string', 'time any'], 'string'),
  dateInZone,
  date_in_zone: dateInZone,
  dateModify,
  date_modify: dateModify,
  mustDateModify: dateModify,
  must_date_modify: dateModify,
  duration: define(['seconds any'], 'string'),
  durationRound: define(['duration any'], 'string'),
  htmlDate: define(['time any'], 'string'),
  htmlDateInZone: define(['time any', 'zone string'], 'string'),
  toDate,
  mustToDate: toDate,
  unixEpoch: define(['time any'], 'string'),

  bcrypt: define(['password string'], 'string'),
  htpasswd: define(['user string', 'password string'], 'string'),
  derivePassword: define(['counter any', 'type string', 'password string', 'user string', 'site string'], 'string'),
  encryptAES: define(['password string', 'text string'], 'string'),
  decryptAES: define(['password string', 'ciphertext string'], 'string'),
  genPrivateKey: define(['type string'], 'string'),
  buildCustomCert: define(['certificate string', 'key string'], 'certificate'),
  genCA: define(['commonName string', 'days int'], 'certificate'),
  genCAWithKey: define(['commonName string', 'days int', 'key string'], 'certificate'),
  genSelfSignedCert: define(subject, 'certificate'),
  genSelfSignedCertWithKey: define([...subject, 'key string'], 'certificate'),
  genSignedCert: define([...subject, 'ca any'], 'certificate'),
  genSignedCertWithKey: define([...subject, 'ca any', 'key string'], 'certificate'),

  semver: define(['version string'], 'version'),
  semverCompare: define(['constraint string', 'version string'], 'bool'),
};
