import { entryOf, nodeAt, scalarAt, type Span } from '../../document';
import { relative } from '../../paths';
import { originAt } from '../../kubernetes';
import type { Destination } from '../../analysis/sealed-secrets';
import {
  type Binding,
  conflictBetween,
  describeBinding,
  distinctBindings,
  meansTrue,
  notedBinding,
  openingOf,
  readSealedSecret,
  scopeAnnotation,
  type SealedEnvelope,
  type SealedSecret,
  sealedSecretsIn,
  type SealedValue,
  WIDE_SCOPES,
} from '../../schemes/sealed';
import type { Fix, Report, Rule, RuleContext } from '../rule';
import { destinationsIn, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

const RESEAL: Fix = { title: 'Reseal for the final name and scope', action: 'reseal' };

export const rule: Rule = {
  id: 'sealed-identity-changed',
  severity: 'warning',
  only: withSealedSecret,
  summary: 'The name, namespace or scope changed, in the file or through an overlay, and the ciphertext did not.',
  doc: `A value opens only for what its scope binds: the namespace and name, or the namespace alone. This compares the file with git's HEAD, and with what kustomize, Flux or Argo CD make of it, so it needs no key. A \`namespace\`, \`namePrefix\` or \`targetNamespace\` breaks the seal while the build succeeds.

The quick fix reseals for the final name, with the controller's key or by asking for the values again. If the values are already sealed for the overlay's name, say so in \`spec.template.metadata.name\` and \`namespace\`, as kubeseal does, or take the namespace out of the file.`,
  *check(context) {
    const committed = context.committed ? sealedSecretsIn(context.committed) : [];
    for (const secret of sealedSecretsOf(context)) {
      const destinations = destinationsIn(context, secret.root);
      const renamed = sinceHead(context, secret, destinations, committed);
      yield* renamed ? [renamed] : throughOverlays(context, secret, destinations);
    }
  },
};

function sinceHead(
  { revealed }: RuleContext,
  secret: SealedEnvelope,
  destinations: readonly Destination[],
  committed: readonly SealedSecret[],
): Report | undefined {
  const holders = committed.filter((old) => heldBy(old, secret).length > 0);
  const isExplained = (value: SealedValue): boolean =>
    revealed.get(value)?.plaintext !== undefined ||
    holders
      .filter((old) => heldBy(old, secret).includes(value))
      .flatMap(possibleBindings)
      .some((binding) => [secret.binding, ...destinations].some((now) => !conflictBetween(binding, now)));
  for (const old of holders) {
    const field = conflictBetween(old.binding, secret.binding);
    if (!field || heldBy(old, secret).every(isExplained)) continue;
    return {
      span: spanOf(secret, field),
      message: `In HEAD the same ciphertext is for ${describeBinding(old.binding)}, so it will not open for ${describeBinding(secret.binding)}. Reseal it, or undo the change.`,
      fixes: [RESEAL],
    };
  }
  return undefined;
}

function* throughOverlays(
  { repository, revealed }: RuleContext,
  secret: SealedEnvelope,
  destinations: readonly Destination[],
): Iterable<Report> {
  // An overlay may bring ciphertexts of its own.
  const reached = destinations.filter(
    ({ node, placement }) => placement && heldBy(readSealedSecret(node), secret).length > 0,
  );
  const claimed = claimedBinding(secret, reached);
  for (const destination of distinctBindings(reached)) {
    const values = heldBy(readSealedSecret(destination.node), secret);
    // sealed-undecryptable reports what fails everywhere.
    if (values.some((value) => revealed.get(value)?.failure?.kind === 'damaged')) continue;
    const sealedFor = values.map((value) => openingOf(revealed.get(value))?.binding ?? claimed);
    const wrong = sealedFor.find((binding) => conflictBetween(binding, destination));
    const field = wrong && conflictBetween(wrong, destination);
    const object = destination.placement?.object;
    if (!wrong || !field || !object) continue;
    const origin = originAt(object.value, 'metadata', field === 'scope' ? 'annotations' : field);
    const cause =
      object.trail.findLast(({ wrote }) => wrote.some((path) => path[0] === 'metadata' && path[1] === field))?.origin ??
      origin;
    yield {
      span: spanOf(secret, field),
      message: `${relative(repository.root, cause.file)} applies this as ${describeBinding(destination)}, where values sealed for ${describeBinding(wrong)} do not open. Reseal them for the final name, or for a wider scope.`,
      related: [
        { path: cause.file, span: { start: cause.start, end: cause.end }, message: `The ${field} is set here.` },
      ],
      fixes: [RESEAL],
    };
  }
}

/** What the file says that it was sealed for: the note under the template if an overlay bears it out, else its name. */
function claimedBinding(secret: SealedEnvelope, destinations: readonly Destination[]): Binding {
  const noted = { ...secret.binding, ...definedParts(notedBinding(secret)) };
  const borneOut = destinations.find((destination) => !conflictBetween(noted, destination));
  return borneOut ? noted : secret.binding;
}

function definedParts({ name, namespace }: Binding): Partial<Binding> {
  return { ...(name && { name }), ...(namespace && { namespace }) };
}

/** Going back to the name that the template notes, or moving the scope to where it counts, is a repair. */
function possibleBindings(secret: SealedSecret): Binding[] {
  const noted = notedBinding(secret);
  const misspelt = WIDE_SCOPES.find((scope) =>
    meansTrue(scalarAt(secret.node, 'metadata', 'annotations', scopeAnnotation(scope))?.value),
  );
  const scope = misspelt ?? (noted.scope === 'strict' ? secret.binding.scope : noted.scope);
  return [secret.binding, { ...secret.binding, ...definedParts(noted), scope }];
}

/** The values of `secret` whose ciphertext `other` holds too. */
function heldBy(other: SealedSecret, secret: SealedEnvelope): SealedValue[] {
  const texts = new Set(other.sealed.map(({ text }) => text));
  return secret.values.filter(({ text, encrypted }) => encrypted && texts.has(text));
}

function spanOf({ node, binding }: SealedEnvelope, field: 'scope' | 'name' | 'namespace'): Span {
  const metadata = nodeAt(node, 'metadata');
  const own =
    field === 'scope' ? nodeAt(metadata, 'annotations', scopeAnnotation(binding.scope)) : nodeAt(metadata, field);
  return (own ?? nodeAt(metadata, 'name') ?? entryOf(node, 'kind')?.value ?? node).span;
}
