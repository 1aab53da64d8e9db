import { type Document, nodeAt, type Path, resolveKeyPath } from '../../document';
import { isValuesFile, isDotFileKey, isSecret, nameOf, namespaceOf, objectOf } from '../../kubernetes';
import {
  bindingOf,
  boundFields,
  ENCRYPTED_DATA,
  holdsSealedText,
  isSealedSecret,
  plaintextLength,
  readCiphertext,
  TEMPLATE_DATA,
} from '../../schemes/sealed';
import { controllerHolders } from '../controller-key';
import { refuseMisspeltField } from '../plain-key';
import type { Binding, Scheme } from '../scheme';
import { certificatesIn, chooseCertificate, namesCertificate, requireCertificate } from './certificates';
import { sealedDetails, sealedLenses } from './details';
import { addSealedValue, renameSealed, sealAll, setSealed, unsetSealed } from './entries';
import { fetchCertificate } from './fetch-certificate';
import { moveValue } from './move';
import { newSealingKey } from './new-key';
import type { SealOptions } from './options';
import { newCertificate } from './rekey';
import { changeScope, resealAt } from './reseal';
import { sealClearValues } from './seal';
import { sealedEnvelopes, usesSealedSecrets } from './surroundings';
import { decryptSealed, getSealed, previewSealed } from './unseal';

export const sealed: Scheme = {
  id: 'sealed',
  name: 'SealedSecret',
  mentionedIn: (text) => text.includes('SealedSecret'),
  protects: ({ roots }) => roots.some(isSealedSecret),
  envelopes: sealedEnvelopes,

  claim(workspace, document, options: SealOptions) {
    const { path, roots } = document;
    if (isValuesFile(document)) return undefined;
    if (options.cert ?? options.scope) return 'asked';
    if (!roots.some(isSecret)) return undefined;
    if (namesCertificate(workspace, path)) return 'configured';
    const repository = workspace.repositoryOf(path);
    return usesSealedSecrets(repository) || certificatesIn(repository).length > 0 ? 'possible' : undefined;
  },

  requireKey: (workspace, { path }) => Promise.resolve(requireCertificate(workspace, path)),

  outline(text) {
    const ciphertext = readCiphertext(text);
    return ciphertext && String(plaintextLength(ciphertext));
  },

  resolveKey,
  holders: controllerHolders('sealed-secrets controller', 'sealedSecrets'),
  details: (...args) => Promise.resolve(sealedDetails(...args)),
  lenses: sealedLenses,
  decrypt: decryptSealed,
  get: getSealed,
  encrypt: sealClearValues,
  set: setSealed,
  unset: (_, document, address) => Promise.resolve(unsetSealed(document, address)),
  rename: (_, document, address, name) => Promise.resolve(renameSealed(document, address, name)),

  eachValue: {
    binding,
    isOfKind: isSealedSecret,
    showsCiphertext: holdsSealedText,
    preview: previewSealed,
    publicKey: {
      label: 'SealedSecrets',
      noun: 'certificate',
      flag: '--cert',
      option: 'cert',
      section: 'sealedSecrets',
    },
    decryptsToSecret: true,
    setAll: sealAll,
    newPublicKey: newCertificate,
    newKeyPair: newSealingKey,
  },
  actions: { reseal: resealAt, changeScope, moveValue, addSealedValue, chooseCertificate, fetchCertificate },
};

function binding({ roots }: Document, root: number): Binding {
  const node = roots[root];
  const { scope } = bindingOf(node);
  const written = { name: nameOf(node), namespace: namespaceOf(node) };
  return new Map([...boundFields(scope).map((field) => [field, written[field]] as const), ['scope', scope]]);
}

/** A bare name is a key of the Secret, and so is one under `data` or `stringData`. */
function resolveKey({ roots }: Document, root: number, key: string): Path {
  const node = objectOf(roots[root]).value;
  const inSecret = (name: string): Path =>
    !nodeAt(node, ...ENCRYPTED_DATA, name) && nodeAt(node, ...TEMPLATE_DATA, name)
      ? [...TEMPLATE_DATA, name]
      : [...ENCRYPTED_DATA, name];
  if (nodeAt(node, ...inSecret(key))) return inSecret(key);
  const isFlat = (path: Path): boolean => /^(data|stringData|encryptedData)$/.test(String(path.at(-1)));
  const path = isDotFileKey(key) ? [key] : resolveKeyPath(node, key, isFlat);
  const [first, second] = path.map(String);
  if (second === undefined) return inSecret(first ?? key);
  if (first === 'data' || first === 'stringData') return inSecret(second);
  if (first === 'encryptedData' || (first === 'template' && second === 'data')) return ['spec', ...path];
  if (first === 'spec' || first === 'metadata' || key.startsWith('[')) return path;
  refuseMisspeltField(key, ['stringData', 'encryptedData']);
  return inSecret(key);
}
