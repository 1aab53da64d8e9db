// A rename is built and checked before it is given out: patches, generators and templates can go by the old name too.
import { type MadeSecret, secretIndexOf, type Use } from '../../analysis/references';
import { graphOf } from '../../deploy';
import { relative } from '../../paths';
import type { Repository } from '../../repository';
import { type Finding, RULES } from '../../rules';
import type { Workspace } from '../../workspace/workspace';
import { affectedBy } from '../affected';
import { checkFile } from '../check';
import { type Family, refusal, whereIs } from './family';

/** How often each fact holds, by the file that it is about. */
export type Facts = ReadonlyMap<string, { readonly file: string; readonly count: number }>;

/** What every build gives, apart from the names of Secrets. With `renaming`, as it should be afterwards. */
export function factsOf(repository: Repository, renaming?: { family: Family; name: string }): Facts {
  const { makers, uses } = secretIndexOf(repository);
  const facts = new Map<string, { file: string; count: number }>();
  const add = (file: string, ...fact: readonly unknown[]): void => {
    const id = JSON.stringify([file, ...fact]);
    facts.set(id, { file, count: (facts.get(id)?.count ?? 0) + 1 });
  };
  const keysOf = (secret: MadeSecret): string[] =>
    [...secret.values.keys()]
      .map((key) => (key === renaming?.family.key && renaming.family.secrets.includes(secret) ? renaming.name : key))
      .sort();
  for (const secret of makers.all) {
    const { maker, site, namespace } = secret;
    const steps = maker.trail.map(({ kind }) => kind);
    add(maker.source.file, site.cluster?.name, namespace, steps, keysOf(secret));
  }
  for (const { at, site, purpose } of uses.filter(isAnswered)) add(at.file, site.cluster?.name, purpose);
  for (const { origin, problems } of graphOf(repository).appliers)
    if (problems.length === 0) add(origin.file, 'builds');
  return facts;
}

function isAnswered({ secrets, key }: Use): boolean {
  return secrets.some(({ values }) => key === undefined || values.has(key));
}

export function requireFacts(repository: Repository, expected: Facts): void {
  const actual = factsOf(repository);
  const [, lost] = [...expected].find(([id, { count }]) => (actual.get(id)?.count ?? 0) < count) ?? [];
  if (!lost) return;
  throw refusal(
    `${relative(repository.root, lost.file)} would be built otherwise: a patch or a generator goes by the old name.`,
    'Rename it by hand, there too.',
  );
}

/** Refuses for an error that the changed files bring about anywhere, and gives the warnings that they bring. */
export async function requireNoNewError(before: Workspace, after: Workspace, changed: string[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const file of new Set(changed.flatMap((path) => affectedBy(after.repositoryOf(path), path)))) {
    const now = await findingsIn(after, file);
    const earlier = now.length > 0 ? await findingsIn(before, file) : [];
    for (const finding of now) {
      const isAlike = ({ rule, severity }: Finding): boolean => rule === finding.rule && severity === finding.severity;
      const isKnown = earlier.some(({ message }) => message === finding.message);
      if (isKnown || now.filter(isAlike).length <= earlier.filter(isAlike).length) continue;
      const where = whereIs(after, { file, ...finding.span });
      if (finding.severity === 'error')
        throw refusal(
          `It would cause an error at ${where}: ${finding.message}`,
          'Choose another name, or do it by hand.',
        );
      if (finding.severity === 'warning') warnings.push(`Warning, at ${where}: ${finding.message}`);
    }
  }
  return warnings;
}

/** Without leaks: a value is as readable under one name as under another. */
async function findingsIn(workspace: Workspace, file: string): Promise<Finding[]> {
  const checked = await checkFile(workspace, file, { keys: workspace.keyring.ready });
  return checked?.findings.filter(({ rule }) => !RULES.some(({ id, mayLeak }) => id === rule && mayLeak)) ?? [];
}
