// What to check again after a change. It must name each file that can gain a finding, and may miss one that loses it.
import { SECRET_INDEX } from '../analysis/references';
import { GRAPH, isWorthFollowing } from '../deploy';
import { basename, dirname } from '../paths';
import { factsOfFiles, isConfigFile, mentionsRbac, PROJECT_CONFIG_NAME, type Repository } from '../repository';
import { RULES } from '../rules';

// A chart makes templates of the files below it.
const GOVERNS_FOLDER = /^(\.gitignore|\.gitattributes|Chart\.yaml)$/;

const NAMED_PUBLIC_KEYS = factsOfFiles((repository, path) =>
  basename(path) === PROJECT_CONFIG_NAME ? repository.config(path).publicKeyFiles() : undefined,
);

/** For this change, itself included, and for all others since the last call. */
export function affectedBy(repository: Repository, path: string): string[] {
  const { store, head } = repository;
  const text = store.has(GRAPH) || isConfigFile(path) ? undefined : repository.documentToCheck(path)?.text;
  if (text !== undefined && (mentionsRbac(text) || isWorthFollowing(repository, text))) store.get(SECRET_INDEX);
  const governed = foldersGovernedBy(repository, path).flatMap((folder) => repository.candidates(folder));
  const reached = RULES.flatMap(({ reach }) => reach?.(repository, path) ?? []);
  return [...new Set([path, ...governed, ...reached, ...head.affectedBy(path), ...store.takeAffected()])];
}

/** A certificate or public key is a part of the configuration that names it. */
function foldersGovernedBy({ store }: Repository, path: string): string[] {
  if (isConfigFile(path) || GOVERNS_FOLDER.test(basename(path))) return [dirname(path)];
  return [...store.get(NAMED_PUBLIC_KEYS)].flatMap(([config, files]) => (files.includes(path) ? dirname(config) : []));
}
