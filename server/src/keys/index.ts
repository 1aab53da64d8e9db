// The keyring, the places that keys come from, and one file for each key type.
export { ageRecipientProblem, generateAgeKey, holdsAgeIdentity } from './age';
export * from './key';
export * from './keyring';
export { parseKeys } from './parse';
export { Plaintext } from './plaintext';
export { rsaFingerprint } from './rsa';
export { defaultAgeKeyFile, expandPath, type KeyOptions } from './sources';
export { describeSshKey } from './ssh-description';
export type { Route } from './routes';
export type { SearchedPlace } from './store';
