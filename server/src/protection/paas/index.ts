import { isPaasObject, PAAS_GROUP, paasObjectsIn, SECRET_FIELD_NAMES, stateOf } from '../../schemes/paas';
import { controllerHolders } from '../controller-key';
import type { Scheme } from '../scheme';
import { addPaasSecret, encryptKeyFile } from './add';
import { paasDetails, paasLenses } from './details';
import { newPaasKey } from './generate';
import { requirePublicKey } from './encryptor';
import { objectAt, paasEnvelopes } from './open';
import { previewPaas } from './preview';
import { newOperatorKey } from './rekey';
import { decryptPaas, getPaas, resolvePaasKey } from './read';
import { rebindPaasValue, renamePaas } from './rename';
import { encryptPaas, renameInPaas, setAllInPaas, setPaas, unsetPaas } from './write';

export const paas: Scheme = {
  id: 'paas',
  name: 'opr-paas',
  mentionedIn: (text) => text.includes('Paas'),
  protects: (document) => paasObjectsIn(document).length > 0,
  envelopes: paasEnvelopes,
  // A Paas is an envelope even with no secret in it, so only a flag makes a claim on any other file.
  claim: (_workspace, _document, { paasKey, paasUrl }) => ((paasKey ?? paasUrl) ? 'asked' : undefined),
  requireKey: (workspace, document, root) => requirePublicKey(workspace, objectAt(document, root)),
  resolveKey: resolvePaasKey,
  holders: controllerHolders('opr-paas operator', 'paas'),
  details: (...args) => Promise.resolve(paasDetails(...args)),
  lenses: paasLenses,
  decrypt: decryptPaas,
  get: getPaas,
  encrypt: encryptPaas,
  set: setPaas,
  unset: unsetPaas,
  rename: renameInPaas,
  eachValue: {
    binding(document, root) {
      const object = paasObjectsIn(document).find((one) => one.root === root);
      if (object?.kind === 'Paas') return new Map([['name', object.name]]);
      return new Map(Object.entries({ namespace: object?.namespace, paas: object?.statedOwner }));
    },
    isOfKind: isPaasObject,
    // Its ciphertext has no mark of its own.
    showsCiphertext: (text, path, document) =>
      SECRET_FIELD_NAMES.some((field) => field === path.at(-2)) &&
      document.text.includes(PAAS_GROUP) &&
      stateOf(text) === 'ciphertext',
    preview: previewPaas,
    emptyPreviewHint:
      'The operator makes one only where a secret reaches a namespace: add a secret, or a capability, namespace or PaasNS.',
    publicKey: { label: 'Paas Secrets', noun: 'public key', flag: '--paas-key', option: 'paasKey', section: 'paas' },
    setAll: setAllInPaas,
    newPublicKey: newOperatorKey,
    newKeyPair: newPaasKey,
  },
  actions: { addPaasSecret, encryptKeyFile, renamePaas, rebindPaasValue },
};
