// For a server that keeps running: what to work out ahead of a question.
import { GRAPH, isWorthFollowing, SECRET_FILES } from '../deploy';
import { bearsOnSecrets, mayNeedGraph, mentionsRbac, type Repository } from '../repository';
import { inSlices } from '../repository/steps';
import { PAAS_GROUP } from '../schemes/paas';
import { PAASES } from './paas/catalog';
import { SECRET_INDEX } from './references';

/** Does in slices what questions about the file are likely to need. It stops early once `isWanted` fails. */
export async function prepareFor(repository: Repository, path: string, isWanted = (): boolean => true): Promise<void> {
  const { store } = repository;
  const text = repository.documentToCheck(path)?.text;
  if (text === undefined || !mayNeedGraph(path, text)) return;
  if (!store.has(GRAPH) && !bearsOnSecrets(text) && !mentionsRbac(text)) {
    await inSlices(store.steps(SECRET_FILES), isWanted);
    if (!isWanted() || !isWorthFollowing(repository, text)) return;
  }
  await inSlices(store.steps(GRAPH), isWanted);
  if (text.includes(PAAS_GROUP)) await inSlices(store.steps(PAASES), isWanted);
  await inSlices(store.steps(SECRET_INDEX), isWanted);
}
