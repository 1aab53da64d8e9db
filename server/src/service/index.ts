// What a user can do, one file for each action. Every function takes the Workspace first, and none of them writes.
// The larger jobs each have a folder with an entry of its own: access, diff, edit, flux, git, merge, preview and rekey;
// so do the schemes: sops, sealed and paas.
export { Workspace } from './workspace';
export { askText, choose, countOf, listOf, type Offer, type Outcome, type Target, type WriteOptions } from './action';

export { type Checked, checkDocument, checkFile, type CheckOptions, filesToCheck } from './check';
export { decrypt, getValue } from './read';
export { askValue, encrypt, renameValue, setValue, unsetValue } from './write';
export { repair } from './sops/repair';
export { init } from './init';
export { inspectKey, keyReport, keyStatus, newAgeKey, newKeyNote, requireTrust } from './keys';

export { ACTIONS, VIEWS } from './editor';
export { hover } from './hover';
export { definition } from './definition';
export type { Description } from './describe';
export { complete, type Completion } from './complete';
export { lenses, offersAt } from './offers';
