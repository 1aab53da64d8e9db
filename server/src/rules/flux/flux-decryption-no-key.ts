import type { Recipient } from '../../keys';
import { declaredKeys, isKeyService, keySecretOf, opensWith, sopsFileOf } from '../../analysis/cluster-keys';
import { controllerOf } from '../../analysis/controller';
import { type Applier, graphOf } from '../../deploy';
import { originAt } from '../../kubernetes';
import type { NotChecked, Report, Rule, RuleContext } from '../rule';
import { countFiles, isForFlux, kustomizationsIn, merged, relatedAt, relatedFiles, spanOf } from '../shared/flux';
import { addDecryption } from '../shared/flux-fixes';
import { withKustomization } from '../shared/subjects';

export const rule: Rule = {
  id: 'flux-decryption-no-key',
  severity: 'warning',
  only: withKustomization,
  summary: 'A Flux Kustomization decrypts, but nothing gives it the age or PGP key that its files need.',
  doc: `A cluster gets an age key in one of three ways: \`spec.decryption.secretRef\`, the controller's \`--sops-age-secret\` flag, or \`SOPS_AGE_KEY\` and its relatives in the controller's environment. A PGP key needs \`secretRef\`. Files that a cloud key or Vault opens need none of them.

It is an error when the controller's Deployment is in the repository and has no key. If the controller is set up elsewhere, list the cluster's keys under \`clusters\` in \`.keyloupe.yaml\`, which ends the warning.`,
  *check(context) {
    const results = kustomizationsIn(context).flatMap((applier) => checkKustomization(context, applier) ?? []);
    yield* merged(results.filter((result) => 'span' in result));
    yield* results.filter((result) => 'notChecked' in result);
  },
};

function checkKustomization({ repository, document }: RuleContext, applier: Applier): Report | NotChecked | undefined {
  const { cluster, decrypts } = applier;
  const secret = keySecretOf(applier);
  if (!decrypts || !cluster || secret.name !== undefined || !secret.isKnown) return undefined;
  const graph = graphOf(repository);
  const encrypted = graph.placementsIn(applier).filter((one) => one.decryption === 'flux' && isForFlux(one));
  if (encrypted.length === 0) return undefined;

  const { deployment, globalKey, opening } = controllerOf(graph, repository.files, cluster);
  if (!deployment && declaredKeys(repository.config(document.path), cluster)) return undefined;
  const mayHave = (key: Recipient): boolean => isKeyService(key) || (key.type === 'age' && globalKey !== undefined);
  const closed = encrypted.filter((placement) => {
    const metadata = sopsFileOf(repository.files, placement)?.metadata;
    return metadata?.problems.length === 0 && !opensWith(metadata, mayHave);
  });
  if (closed.length === 0) return undefined;
  if (opening) {
    return {
      notChecked: `Whether ${applier.name} has a key is not known: the controller has settings that the repository does not show.`,
    };
  }
  const controller = globalKey
    ? "the controller's age key does not replace a PGP key"
    : deployment
      ? 'the controller has no key of its own'
      : 'nothing shows that the controller has a key of its own';
  const evidence = globalKey?.origin ?? (deployment && originAt(deployment.value, 'metadata', 'name'));
  return {
    span: spanOf(applier, ['spec', 'decryption', 'provider'], ['spec', 'path']),
    severity: deployment ? 'error' : undefined,
    message: `${applier.name} has no key for ${countFiles(closed)}: there is no secretRef, and ${controller}. Add spec.decryption.secretRef.`,
    related: [
      ...(evidence ? [relatedAt(evidence, 'The controller')] : []),
      ...relatedFiles(closed, 'Needs a private key'),
    ],
    fixes: globalKey ? [] : addDecryption(repository, applier),
  };
}
