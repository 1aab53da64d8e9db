import type { Recipient } from '../../keys';
import { declaredKeys, isHeld, isKeyService, isPublicKey, opensWith } from '../../analysis/cluster-keys';
import type { Applier } from '../../deploy';
import { type SopsFile, sopsFilesIn } from '../../schemes/sops';
import type { NotChecked, Report, Rule, RuleContext } from '../rule';
import { graphFor, isForFlux, merged, relatedAt } from '../shared/flux';
import { currentRule } from '../shared/sops-config';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'flux-cluster-not-recipient',
  severity: 'error',
  only: withSops,
  summary: "None of a cluster's keys opens a file that the cluster applies.",
  doc: `The file was encrypted for other keys, as happens when a secret is copied from staging. Add the cluster's key to the file's rule in \`.sops.yaml\`, and run \`keyloupe rekey\`. A file that only an SSH key opens is a warning in any cluster, since Flux imports no SSH key from a Secret.

A repository does not show which keys a cluster holds, so list all of them, tenants' keys included, in \`.keyloupe.yaml\`:

\`\`\`yaml
clusters:
  - path: clusters/prod
    recipients: [prod-cluster]
\`\`\``,
  *check(context) {
    const files = sopsFilesIn(context.document).filter(({ metadata }) => metadata.problems.length === 0);
    const placements = (files.length > 0 ? graphFor(context)?.placementsOf(context.document.path) : undefined) ?? [];
    const results = placements
      .filter((placement) => placement.decryption === 'flux' && isForFlux(placement))
      .flatMap(({ document, applier }) => {
        const file = files.find(({ roots }) => roots.includes(document ?? 0));
        return (file && checkFile(context, file, applier)) ?? [];
      });
    yield* merged(results.filter((result) => 'span' in result));
    yield* results.filter((result) => 'notChecked' in result);
  },
};

function checkFile(
  { repository, document }: RuleContext,
  { metadata, blocks }: SopsFile,
  { cluster, origin, name }: Applier,
): Report | NotChecked | undefined {
  if (!cluster) return undefined;
  const declared = declaredKeys(repository.config(origin.file), cluster);
  const unknown = (why: string): NotChecked => ({
    notChecked: `Whether the keys of ${cluster.name} open this file is not known: ${why}.`,
  });
  if (!opensWith(metadata, ({ id }) => !id.startsWith('ssh-'))) {
    return {
      span: blocks[0].heading,
      severity: 'warning',
      message: `This file needs an SSH key, and Flux reads none from a decryption Secret. Add the cluster's age key to the rule in .sops.yaml, and rekey the file.`,
      related: [relatedAt(origin, `The Kustomization ${name}`)],
    };
  }
  if (!declared) return unknown('.keyloupe.yaml does not list them under clusters');
  const holds = (key: Recipient): boolean => isHeld(declared, key);
  if (opensWith(metadata, holds)) return undefined;
  if (!declared.ids.every(isPublicKey)) return unknown('one of their names is not defined under recipients');
  // One cloud key has many spellings, and access to it is granted outside the repository.
  if (opensWith(metadata, (key) => holds(key) || isKeyService(key))) return unknown('it depends on a key service');

  const config = repository.config(document.path);
  const recipients = metadata.groups.flat().map((key) => config.labelOf(key));
  const why =
    metadata.groups.length > 1
      ? `its keys meet fewer than ${metadata.threshold} of the file's key groups`
      : `it is encrypted only for ${recipients.join(', ')}`;
  return {
    span: blocks[0].heading,
    message: `${cluster.name} cannot decrypt this file: ${why}. Add the cluster's key to the rule in .sops.yaml, and rekey the file.`,
    related: [
      relatedAt(declared.origin, `The keys of ${cluster.name}`),
      relatedAt(origin, `The Kustomization ${name}`),
      ...(currentRule(repository, document.path)?.related ?? []),
    ],
  };
}
