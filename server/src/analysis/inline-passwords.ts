// Passwords that are typed into a manifest or into Helm values, where a reference to a Secret belongs.
import {
  type Document,
  type Leaf,
  leavesOf,
  lookup,
  parse,
  type Path,
  type ScalarNode,
  type Span,
  textAt,
  withoutMergeKeys,
} from '../document';
import { isManifest, objectsIn } from '../kubernetes';
import { basename } from '../paths';
import { isKustomizationFile } from '../repository';
import {
  type Credential,
  credentialIn,
  mayNameCredential,
  credentialsInText,
  type Evidence,
  lastKeyOf,
  nameOfValue,
} from '../schemes/credentials';
import { holdsPrivateKey, isSubstituted, secretText } from '../schemes/secret-content';
import { blockOf, isMetadataKey, isPending, mentionsSops, sopsFilesIn } from '../schemes/sops';

const SIGN =
  /(pass(word|wd|phrase)?|pwd?|token|secret|key|base|credentials?|salt|psk|pat)["']?[ \t]*([:=,#]|\r?$)|:\/\/[^\s/]*@/im;
const HELM_VALUES = /(^|[._-])values([._-].*)?\.ya?ml$/;
// These hold ciphertext, schemas, or the names of secrets in a store.
const PASSED_OVER =
  /^(SealedSecret|Paas|PaasNS|CustomResourceDefinition|(Cluster)?(External|Push)Secret|SecretProviderClass)$/;
const HOLDS_YAML = /^(values|patch)$|\.(ya?ml|json)$/;
const NAMES_KEYS = /(secret(key)?s?|keys|ref|keyMappings?)$/i;
const DEEPEST_TEXT = 3;

export interface InlinePassword {
  readonly leaf: Leaf;
  /** Its key or variable. */
  readonly name: string;
  readonly span: Span;
  readonly evidence: Evidence;
  /** Where it is within the YAML that the leaf holds: empty for the leaf itself, and undefined within other text. */
  readonly within: Path | undefined;
}

export function mayHoldInlinePassword(path: string, text: string): boolean {
  return (text.includes('apiVersion') || needsNoKind(path)) && SIGN.test(text);
}

function needsNoKind(path: string): boolean {
  return HELM_VALUES.test(basename(path)) || isKustomizationFile(path);
}

export function inlinePasswordsIn(document: Document): InlinePassword[] {
  const { path, text, roots, format } = document;
  if (!mayHoldInlinePassword(path, text) && !mentionsSops(text)) return [];
  const objects = objectsIn(document);
  const pending = new Set(
    sopsFilesIn(document).flatMap(({ leaves }) => leaves.filter(isPending).map(({ scalar }) => scalar)),
  );
  const isLookedAt = ({ root, path: written, scalar, alias }: Leaf): boolean => {
    const steps = withoutMergeKeys(written);
    if (alias || pending.has(scalar) || steps[0] === 'secretGenerator' || isMetadataKey(format, String(steps[0])))
      return false;
    const object = objects.findLast((one) => one.root === root && one.path.every((step, at) => step === steps[at]));
    if (!object || !(isManifest(roots[root]) || object.path.length > 0))
      return needsNoKind(path) || blockOf(document, root) !== undefined;
    if (/last-applied-configuration|\/original$/.test(lastKeyOf(steps))) return false;
    // The values of a plain Secret have a rule of their own.
    const isSecrets = /^(Sops)?Secret$/i.test(object.kind);
    if (isSecrets && /^(data|stringData)$/.test(String(steps.at(-2)))) return blockOf(document, root) !== undefined;
    return !PASSED_OVER.test(object.kind) || (object.kind === 'SealedSecret' && steps.at(-3) === 'template');
  };
  const mayBeEncoded = objects.some(({ kind }) => kind === 'Secret');
  // A list's item and a `value` get their name from elsewhere.
  const isWanted = ({ value }: ScalarNode, key?: ScalarNode): boolean =>
    value.length >= 4 &&
    (mayBeEncoded || !key || key.value === 'value' || mayNameCredential(key.value) || SIGN.test(value)) &&
    !value.startsWith('ENC[');
  return leavesOf(document, isWanted)
    .flatMap((leaf) => passwordsAt(document, leaf, 0))
    .filter(({ leaf }) => isLookedAt(leaf));
}

function passwordsAt(document: Document, leaf: Leaf, depth: number): InlinePassword[] {
  const { value, span } = leaf.scalar;
  if (holdsPrivateKey(value)) return [];
  const name = nameOfValue(document, leaf);
  if (!value.trim().includes('\n')) {
    const text = textAt(document.roots[leaf.root], 'kind') === 'Secret' ? secretText(leaf.path[0], value) : value;
    const evidence = credentialIn(name, text);
    if (evidence === 'sure' || (evidence && !namesAKey(document, leaf)))
      return [{ leaf, name, span, evidence, within: [] }];
    if (!/[=:]/.test(value)) return [];
  }
  let from = span.start;
  return passwordsInText(document.path, lastKeyOf(leaf.path), value, depth).map(({ name, text, evidence, within }) => {
    const start = document.text.slice(0, span.end).indexOf(text, from);
    from = Math.max(from, start + 1);
    return { leaf, name, evidence, span: start < 0 ? span : { start, end: start + text.length }, within };
  });
}

/** In a text that is not YAML, a plain word after `password` is too often code or prose. */
function passwordsInText(
  path: string,
  key: string,
  text: string,
  depth: number,
): (Omit<Credential, 'span'> & { within?: Path })[] {
  if (!SIGN.test(text)) return [];
  const inner = HOLDS_YAML.test(key) && depth < DEEPEST_TEXT ? parse(path, text, { format: 'yaml' }) : undefined;
  if (!inner || inner.problems.length > 0) return credentialsInText(text).filter(({ evidence }) => evidence === 'sure');
  return leavesOf(inner)
    .flatMap((leaf) => (leaf.alias ? [] : passwordsAt(inner, leaf, depth + 1)))
    .map(({ leaf, name, span, evidence, within }) => ({
      name,
      evidence,
      text: text.slice(span.start, span.end),
      within: within?.length === 0 ? leaf.path : undefined,
    }));
}

/** Charts also write `password: admin-password` to say which key of a Secret holds it, or let a Secret override it. */
function namesAKey(document: Document, { root, path, scalar }: Leaf): boolean {
  const beside = (steps: Path): string | undefined =>
    textAt(lookup(document, { root, path: path.slice(0, -1) }), ...steps);
  return (
    (/pass|secret|token|key/i.test(scalar.value) && !scalar.value.includes('://')) ||
    isSubstituted(scalar.value) ||
    NAMES_KEYS.test(String(path.at(-2))) ||
    Boolean(beside(['existingSecret']) ?? beside(['secretName']) ?? beside(['existingSecretName']))
  );
}
