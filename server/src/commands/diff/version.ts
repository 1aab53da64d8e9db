// One version of a file, as a comparison sees it.
import { type Address, addressId, type Document, isNull, type Leaf, leavesOf, type Span, typeOf } from '../../document';
import { type Keys, Plaintext } from '../../keys';
import { isSecret, nameOf, namespaceOf, objectOf, SECRET_FIELDS } from '../../kubernetes';
import type { Binding, Scheme } from '../../protection/scheme';
import { bindingOfObject, envelopesIn, holdsSignedCiphertext } from '../../protection/schemes';
import { withListsSetOut } from '../../repository/listed';
import { evidenceAmongSecrets } from '../../schemes/credentials';
import { secretText } from '../../schemes/secret-content';
import type { Workspace } from '../../workspace/workspace';

export interface Field extends Leaf {
  readonly encrypted: boolean;
  /** A secret that stands in clear. */
  readonly exposed: boolean;
  /** None when no key opens it. */
  readonly value: Plaintext | undefined;
  /** Values that differ in this are not equal. */
  readonly outline: string | undefined;
}

/** One YAML document, or the whole of a file in another format. */
export interface Part {
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly root: number;
  readonly scheme: Scheme | undefined;
  readonly holdsSecrets: boolean;
  readonly binding: Binding;
  readonly fields: readonly Field[];
}

export interface Version {
  readonly document: Document;
  readonly parts: readonly Part[];
  /** Its MAC does not fit, or a value does not decrypt under the right key. */
  readonly altered: boolean;
  /** It has values that no key opened. */
  readonly closed: boolean;
}

export async function readVersion(workspace: Workspace, written: Document, keys: Keys): Promise<Version> {
  const document = withListsSetOut(written);
  // Outside YAML a key can repeat.
  const idOf = (address: Address, { start }: Span): string =>
    addressId(address) + (document.format === 'yaml' ? '' : start);
  const guarded = new Map<string, { encrypted: boolean; value: Plaintext | undefined }>();
  const schemes = new Map<number, Scheme>();
  let [altered, closed] = [false, false];
  for (const { scheme, envelope } of envelopesIn(workspace, document)) {
    const encrypted = envelope.values.filter((value) => value.encrypted);
    const revelation = await envelope.reveal(encrypted, keys);
    for (const root of envelope.roots) schemes.set(root, scheme);
    for (const value of envelope.values) guarded.set(idOf(value, value.span), { encrypted: false, value: undefined });
    encrypted.forEach((value, at) =>
      guarded.set(idOf(value, value.span), { encrypted: true, value: revelation.values[at]?.plaintext }),
    );
    altered ||= revelation.altered === true || revelation.values.some(({ failure }) => failure?.kind === 'damaged');
    closed ||= revelation.values.some(({ failure }) => failure?.kind === 'no-key');
  }

  const fields = document.roots.map((): Field[] => []);
  for (const leaf of leavesOf(document)) {
    const { root, path, scalar } = leaf;
    const scheme = schemes.get(root);
    if (scheme?.wholeFile?.isBookkeeping(document, leaf)) continue;
    const guard = guarded.get(idOf(leaf, scalar.span));
    const inSecret = isSecret(document.roots[root]) && SECRET_FIELDS.some((field) => field === path[0]);
    const encrypted = guard?.encrypted ?? (holdsSignedCiphertext(scalar.value) || (inSecret && isEncryptedFile(leaf)));
    const exposed = !encrypted && (guard !== undefined || inSecret) && scalar.value !== '' && !isNull(scalar);
    const value = encrypted ? guard?.value : new Plaintext(scalar.value);
    const outline = encrypted ? scheme?.outline?.(scalar.value) : typeOf(scalar, document.format).type;
    fields[root]?.push({ ...leaf, encrypted, exposed, value, outline });
  }
  const parts = document.roots.flatMap((node, root): Part | [] => {
    if (isNull(node)) return [];
    const clear = (text: string | undefined): string | undefined =>
      text && !holdsSignedCiphertext(text) ? text : undefined;
    const scheme = schemes.get(root);
    return {
      kind: clear(objectOf(node).kind || undefined),
      name: clear(nameOf(node)) && [clear(namespaceOf(node)), nameOf(node)].filter(Boolean).join('/'),
      root,
      scheme,
      holdsSecrets: scheme !== undefined || isSecret(node),
      binding: bindingOfObject(workspace, document, root),
      fields: fields[root] ?? [],
    };
  });
  return { document, parts, altered, closed };
}

/** A SOPS file in base64 under a Secret's data, which leaves no secret of its own in clear. */
function isEncryptedFile({ path, scalar }: Leaf): boolean {
  const text = secretText(path[0], scalar.value);
  return holdsSignedCiphertext(text) && !evidenceAmongSecrets(String(path.at(-1)), text);
}
