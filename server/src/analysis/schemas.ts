// The schemas that a repository brings. Its CRDs are looked for only once an object needs one.
import { remember } from '../collections';
import type { Document, Node } from '../document';
import { apiVersionOf, objectsIn } from '../kubernetes';
import { loadSchemas, type Schemas } from '../kubernetes/schemas';
import { type Facts, factsOfFiles, mayHoldSecrets, type Repository } from '../repository';
import { inSlices } from '../repository/steps';

const DECLARES_CRD = /kind["']?:\s*["']?CustomResourceDefinition/;

const DEFINITIONS = factsOfFiles(
  ({ files, isIgnored }, path) => {
    const document =
      /\.ya?ml$/.test(path) && files.document(path, (text) => DECLARES_CRD.test(text) && !isIgnored(path));
    const found = document && document.problems.length === 0 ? definitionsIn(document) : [];
    return found.length > 0 ? found : undefined;
  },
  (repository) => repository.candidates(repository.root).filter(mayHoldSecrets),
);

const loaded = new WeakMap<Facts<Node[]>, Promise<Schemas>>();
let builtIn: Promise<Schemas> | undefined;

/** Enough to validate the document's objects, whose own CRDs count too. */
export async function schemasFor({ store }: Repository, document: Document): Promise<Schemas> {
  const bundled = await (builtIn ??= loadSchemas());
  if (objectsIn(document).every((object) => bundled.isBuiltIn(apiVersionOf(object) || 'v1'))) return bundled;
  await inSlices(store.steps(DEFINITIONS));
  const definitions = store.get(DEFINITIONS);
  const own = definitions.has(document.path) ? [] : definitionsIn(document);
  const load = (): Promise<Schemas> => loadSchemas([...own, ...[...definitions.values()].flat()]);
  return own.length > 0 ? load() : remember(loaded, definitions, load);
}

function definitionsIn(document: Document): Node[] {
  return objectsIn(document).flatMap(({ kind, value }) => (kind === 'CustomResourceDefinition' ? [value] : []));
}
