import { isKustomizationFile } from '../../repository';
import { type Applier, embeddedFilesIn, type Graph, type Placement } from '../../deploy';
import { originAt } from '../../kubernetes';
import { sopsFilesIn } from '../../schemes/sops';
import type { Report, Rule, RuleContext } from '../rule';
import {
  countFiles,
  graphFor,
  isForFlux,
  kustomizationsIn,
  merged,
  nameWithCluster,
  relatedAt,
  relatedFiles,
  spanOf,
} from '../shared/flux';
import { addDecryption } from '../shared/flux-fixes';
import { unknownFate } from '../shared/flux-unknowns';

const PROVIDER = ['spec', 'decryption', 'provider'];

export const rule: Rule = {
  id: 'flux-decryption-missing',
  severity: 'error',
  summary: 'A Flux Kustomization reaches SOPS content, but does not decrypt.',
  doc: `Flux then fails, or worse, applies the ciphertext as the value. A Kustomization does not inherit its parent's decryption. Add it here, or in a patch from the parent:

\`\`\`yaml
decryption:
  provider: sops
  secretRef:
    name: sops-age
\`\`\`

It is reported on the Kustomization and on each file, so that a check of either finds it. For an object that should arrive encrypted, set the annotation \`kustomize.toolkit.fluxcd.io/decrypt: disabled\`.`,
  *check(context) {
    const { path, text } = context.document;
    const isConcerned = context.envelopes.length > 0 || /fluxcd\.|argoproj\.|^kind: *Secret\b/m.test(text);
    const graph = isConcerned || isKustomizationFile(path) ? graphFor(context) : undefined;
    if (!graph) return;
    yield* merged(kustomizationsIn(context).flatMap((applier) => onKustomization(context, graph, applier)));
    yield* merged([...onEncryptedFile(context, graph)]);
    yield* unknownFate(context, graph);
  },
};

function isLeftEncrypted(placement: Placement): boolean {
  return placement.decryption === 'missing' && isForFlux(placement);
}

function onKustomization({ repository }: RuleContext, graph: Graph, applier: Applier): Report[] {
  const left = applier.decrypts === false ? graph.placementsIn(applier).filter(isLeftEncrypted) : [];
  if (left.length === 0) return [];
  return [
    {
      span: spanOf(applier, ['spec', 'path']),
      message: `${applier.name} applies ${countFiles(left)} without decrypting. Set spec.decryption with provider: sops.`,
      related: relatedFiles(left, 'Encrypted with SOPS'),
      fixes: addDecryption(repository, applier),
    },
  ];
}

function* onEncryptedFile({ document, repository }: RuleContext, graph: Graph): Generator<Report> {
  const left = graph.placementsOf(document.path).filter(isLeftEncrypted);
  for (const { applier, object } of left) {
    const embedded = object && embeddedFilesIn(object).find(({ key }) => key.span.file === document.path);
    const span = sopsFilesIn(document)[0]?.blocks[0].heading ?? embedded?.key.span;
    if (!span) continue;
    const origin = applier.object ? originAt(applier.object.value, ...PROVIDER) : applier.origin;
    // Each needs a fix of its own.
    const isAlone = left.every((other) => other.applier.origin.file === applier.origin.file);
    yield {
      span,
      message: `The Kustomization ${isAlone ? applier.name : nameWithCluster(applier)} applies this file without decrypting it. Set its spec.decryption with provider: sops.`,
      related: [relatedAt(origin, `The Kustomization ${nameWithCluster(applier)}`)],
      fixes: addDecryption(repository, applier),
    };
  }
}
