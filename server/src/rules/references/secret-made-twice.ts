import type { MadeSecret } from '../../analysis/references';
import { textAt } from '../../document';
import type { Rule } from '../rule';
import { merged } from '../shared/flux';
import { fileOf, indexFor, isApplied, madeHere, qualified, secretsMadeIn, withMaker } from './uses';

export const rule: Rule = {
  id: 'secret-made-twice',
  severity: 'warning',
  only: withMaker,
  summary: 'Two objects make the same Secret in one cluster.',
  doc: `Only one can own it. A controller refuses to touch a Secret that another made, and two Kustomizations overwrite each other. It is usual after a move from one scheme to another: remove the old file, or rename one.

Makers that are meant to share are not reported: an ExternalSecret that merges, a SealedSecret that patches, an empty Secret that a controller fills, and an ExternalSecret that restores a Certificate's.`,
  check: (context) =>
    merged(
      secretsMadeIn(context).flatMap((secret) => {
        const { repository, document } = context;
        const namesakes =
          secret.name && isApplied(repository, secret) ? indexFor(context)?.makers.called(secret.name) : [];
        const rival = namesakes?.find((other) => areRivals(secret, other));
        if (!rival) return [];
        return {
          span: secret.nameAt.file === document.path ? secret.nameAt : secret.maker.value.span,
          message: `The ${rival.maker.kind} in ${fileOf(repository, rival)} also makes the Secret ${qualified(secret)}, and only one can own it. Remove or rename one.`,
          related: [madeHere(rival)],
        };
      }),
    ),
};

function areRivals(a: MadeSecret, b: MadeSecret): boolean {
  if (a.site !== b.site || a.namespace !== b.namespace || a.namespace === undefined) return false;
  const isRestored = [a.maker.kind, b.maker.kind].sort().join() === 'Certificate,ExternalSecret';
  if (![a, b].every(isOwner) || isRestored) return false;
  // One file that two builds take gives the same Secret, and one object twice in a build fails that build.
  const [first, second] = [a.maker, b.maker];
  const isOneSource = first.source.file === second.source.file && first.value.span.start === second.value.span.start;
  if (a.applier === b.applier) return !!a.applier && (first.kind !== second.kind || first.name !== second.name);
  return a.site.isWhole && !isOneSource;
}

function isOwner({ isShared, maker, values }: MadeSecret): boolean {
  const isShell = maker.kind === 'Secret' && !maker.inputs && [...values.values()].every(({ value }) => !textAt(value));
  return !isShared && !maker.hashSuffix && !isShell;
}
