// An overlay's patch can give a SealedSecret or a Paas ciphertext of its own, which a change to the object must not forget.
import { type BuiltObject, graphOf } from '../deploy';
import { childrenOf, type Origin, type Value, valueAt } from '../kubernetes';
import type { Repository } from '../repository';

// At least one block under RSA-2048.
const CIPHERTEXT = /^[A-Za-z0-9+/=\s]{344,}$/;

/** Those of its encrypted values that are written in another file than the object. */
export function patchedCiphertextsOf({ value, source }: BuiltObject): Origin[] {
  const spec = valueAt(value, 'spec');
  return (spec ? ciphertextsIn(spec) : []).filter(({ file }) => file !== source.file);
}

/** The same for a written object, in every build that takes it. */
export function ciphertextsPatchedInto(repository: Repository, path: string, root: number): Origin[] {
  return graphOf(repository)
    .objectsFrom(path)
    .flatMap(({ object }) => (object.source.document === root ? patchedCiphertextsOf(object) : []));
}

/** The files that patch ciphertext into any of the wanted objects. */
export function filesPatchingCiphertext(repository: Repository, isWanted: (object: BuiltObject) => boolean): string[] {
  const objects = graphOf(repository).appliers.flatMap((applier) => applier.objects.filter(isWanted));
  return [...new Set(objects.flatMap(patchedCiphertextsOf).map(({ file }) => file))];
}

function ciphertextsIn(value: Value): Origin[] {
  if (value.kind === 'scalar') return CIPHERTEXT.test(value.value) ? [value.span] : [];
  // A SealedSecret's template is in clear.
  return childrenOf(value).flatMap(([step, child]) => (step === 'template' ? [] : ciphertextsIn(child)));
}
