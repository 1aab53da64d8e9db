// A SealedSecret or Paas that has lost a line can still be valid YAML, and then looks like none of ours.
import { decodeBase64 } from '../../bytes';
import { type Document, leavesOf, nodeAt, type Path, type Span } from '../../document';
import { apiVersionOf, objectOf } from '../../kubernetes';

const OUR_GROUPS = /^(bitnami\.com|cpet\.belastingdienst\.nl)\//;
const OUR_KINDS = /^(SealedSecret|Paas|PaasN[Ss])$/;
// The base64 of one block under RSA-2048.
const SHORTEST_CIPHERTEXT = 344;

interface LostCiphertext {
  readonly span: Span;
  readonly cause: string;
}

/** The first value that looks like RSA ciphertext where no controller will look for it. */
export function lostCiphertext(document: Document): LostCiphertext | undefined {
  if (!/SealedSecret|Paas|bitnami\.com|belastingdienst/.test(document.text)) return undefined;
  const heads = document.roots.map((root) => ({
    kind: OUR_KINDS.exec(objectOf(root).kind)?.[0],
    hasGroup: OUR_GROUPS.test(apiVersionOf(objectOf(root))),
  }));
  if (!heads.some(({ kind, hasGroup }) => kind ?? hasGroup)) return undefined;

  const causeFor = (root: number, path: Path, bytes: Buffer): string | undefined => {
    const [node, { kind, hasGroup } = {}] = [document.roots[root], heads[root]];
    if (!kind) return hasGroup && !objectOf(node).kind ? 'the document has no kind' : undefined;
    if (!hasGroup) return objectOf(node).version ? undefined : 'the document has no apiVersion';
    if (kind === 'SealedSecret') {
      const isFramed = [256, 384, 512].includes(bytes.readUInt16BE());
      const hasValues = ['encryptedData', 'data'].some((field) => nodeAt(objectOf(node).value, 'spec', field));
      return isFramed && !hasValues ? 'it is not under spec.encryptedData' : undefined;
    }
    const isPlaced = path[0] === 'spec' && path.some((step) => /secrets$|^custom_fields$/i.test(String(step)));
    return bytes.length % 256 === 0 && !isPlaced ? 'it is not under a secrets field of spec' : undefined;
  };
  for (const { root, path, scalar } of leavesOf(document)) {
    const bytes = scalar.value.length >= SHORTEST_CIPHERTEXT ? decodeBase64(scalar.value) : undefined;
    const cause = bytes && bytes.length >= 256 && causeFor(root, path, bytes);
    if (cause) return { span: scalar.span, cause };
  }
  return undefined;
}
