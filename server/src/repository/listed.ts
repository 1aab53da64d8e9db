// SealedSecrets and Paas objects are changed only as documents of their own. Those inside a List must not pass unseen.
import { remember } from '../collections';
import { ByDocument, type Document, type Node } from '../document';
import { UserError } from '../user-error';
import { describeObject, isList, objectOf, objectsIn, unpack } from '../kubernetes';
import { mentionsSops } from '../schemes/sops';

type Test = (node: Node) => boolean;

const ADVICE = 'Make it a YAML document of its own.';

const setOut = new ByDocument<Document>();

/** For reading only: each item of a List stands as a document of its own. SOPS encrypts a List as it is. */
export function withListsSetOut(document: Document): Document {
  return remember(setOut, document, () => {
    if (!document.roots.some(isList) || mentionsSops(document.text)) return document;
    const itemsOf = (root: Node): Node[] => unpack(objectOf(root).value).map(({ value }) => value);
    return { ...document, roots: document.roots.flatMap((root) => (isList(root) ? itemsOf(root) : root)) };
  });
}

/** The items of its Lists alone, in the same form. */
export function listedIn(document: Document): Document {
  const own = new Set(document.roots);
  return { ...document, roots: withListsSetOut(document).roots.filter((root) => !own.has(root)) };
}

function listed(document: Document, isWanted: Test): string[] {
  return objectsIn(document)
    .filter(({ value, path }) => path.length > 0 && isWanted(value))
    .map(describeObject);
}

export function holdsListed(document: Document, isWanted: Test): boolean {
  return listed(document, isWanted).length > 0;
}

export function listedNotChecked(document: Document, isWanted: Test): { notChecked: string }[] {
  return listed(document, isWanted).map((name) => ({
    notChecked: `The ciphertexts of ${name} were not checked, since it is inside a List. ${ADVICE}`,
  }));
}

export function refuseListed(document: Document, isWanted: Test): void {
  const [name] = listed(document, isWanted);
  if (name) throw new UserError('unsupported', `${name} is inside a List, where Keyloupe does not read it.`, ADVICE);
}
