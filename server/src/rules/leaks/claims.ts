// What says that a file is meant to be encrypted.
import { basename, dirname, relative } from '../../paths';
import { isConfigFile, isKustomizationFile, isProseOrCode, type Repository } from '../../repository';
import { type CreationRule, mentionsSops, ruleFor } from '../../schemes/sops';
import type { RuleContext } from '../rule';
import { isNamedExample } from '../shared/templates';

const NAMED_ENCRYPTED = /[^.]\.(sops|enc|encrypted)(\.[a-z\d]+)?$/i;
const FOLDER_OF_SECRETS = /(?<=^|\/)\.?(secrets?|credentials|private|encrypted)(?=\/)/g;
const SPEAKS_OF_SECRETS = /secret|credential|password|sops|enc/i;

export interface Claim {
  /** Completes "This file is not encrypted, although". */
  readonly reason: string;
  /** False for a rule that may have been written more widely than it was meant. */
  readonly isFirm: boolean;
}

export function claimOn({ repository, document, committed, source }: RuleContext): Claim | undefined {
  if (source === 'built') return undefined;
  if (committed && mentionsSops(committed.text)) return { reason: 'it was in the last commit', isFirm: true };
  return claimOnPath(repository, document.path);
}

export function claimOnPath(repository: Repository, path: string): Claim | undefined {
  const name = basename(path);
  if (isConfigFile(path) || isKustomizationFile(path) || isProseOrCode(path) || isNamedExample(path)) return undefined;
  if (NAMED_ENCRYPTED.test(name)) return { reason: 'its name says so', isFirm: true };
  const config = repository.sopsConfig(path);
  const rule = config && ruleFor(config, path);
  if (!config || !rule?.pathRegex || !hasKeys(rule)) return undefined;
  // A rule is narrow when it would pass over the file under an ordinary name, or in an ordinary folder.
  const top = dirname(config.document.path);
  const renamed = `${dirname(path)}/${name.replace(/^.+?(?=(\.[^.]+)?$)/, 'other')}`;
  const moved = `${top}/${relative(top, path).replace(FOLDER_OF_SECRETS, 'other')}`;
  const byName = ruleFor(config, renamed) !== rule;
  if (!byName && ruleFor(config, moved) === rule) return undefined;
  return { reason: 'a rule of .sops.yaml names it', isFirm: byName && SPEAKS_OF_SECRETS.test(rule.pathRegex) };
}

function hasKeys({ groups }: CreationRule): boolean {
  return groups.some((group) => group.length > 0);
}
