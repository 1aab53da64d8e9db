// What an editor can ask for by name: the actions behind its commands, and its read-only views.
import type { Keys } from '../keys';
import type { Action, Outcome, Target, View } from './action';
import { allowHover } from './describe';
import { revisionsView, revisionView } from './diff';
import { FLUX_ACTIONS } from './flux';
import { init } from './init';
import { generateKey, keysView } from './keys';
import { resolveConflictAt } from './merge';
import { newSecret } from './new-secret';
import { templateView } from './preview';
import { decryptedView, valueView } from './read';
import { SCHEMES } from './schemes';
import { unlockTarget } from './unlock';
import type { Workspace } from './workspace';
import { encrypt, setValueAt } from './write';

const NOTHING: Outcome = { changes: [] };

export const ACTIONS: Readonly<Record<string, Action>> = {
  encryptSelection: (workspace, { path, spans }) => encrypt(workspace, path, spans, {}),
  encryptFile: (workspace, { path }) => encrypt(workspace, path, undefined, {}),
  setValue: setValueAt,
  newSecret,
  allowHover,
  resolveConflict: resolveConflictAt,
  init: (workspace, { path }) => init(workspace, path),
  generateKey,
  lock: ({ keyring }) => {
    keyring.lock();
    return Promise.resolve(NOTHING);
  },
  unlock: unlockTarget,
  ...FLUX_ACTIONS,
  ...Object.fromEntries(SCHEMES.flatMap(({ actions }) => Object.entries(actions))),
};

export const VIEWS: Readonly<Record<string, (workspace: Workspace, target: Target, keys: Keys) => Promise<View>>> = {
  decrypted: decryptedView,
  value: valueView,
  revision: revisionView,
  revisions: revisionsView,
  template: templateView,
  keys: keysView,
};
