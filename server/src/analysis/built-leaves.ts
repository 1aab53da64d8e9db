// Flux decrypts an object as it is built, so its sops block covers every value that the build has put there.
import type { BuiltObject } from '../deploy';
import { parse, type Path } from '../document';
import { type Value, valueAt } from '../kubernetes';
import { DEFAULT_SELECTOR, isPending, type Selector, selectorsIn, type SopsLeaf, walk } from '../schemes/sops';

const NO_TEXT = parse('built.yaml', '');

export function builtLeaves(value: Value, selector: Selector = DEFAULT_SELECTOR): readonly SopsLeaf[] {
  return walk({ ...NO_TEXT, roots: [value] }, selector).leaves;
}

/** Undefined for an object with no sops block. */
export function builtSelector({ value }: BuiltObject): Selector | undefined {
  const block = valueAt(value, 'sops', 'mac') && valueAt(value, 'sops');
  return block && (selectorsIn(block)[0] ?? DEFAULT_SELECTOR);
}

/** Where decryption fails for want of ciphertext. Metadata is left out, since Flux adds some only afterwards. */
export function clearPathsIn(object: BuiltObject): Path[] {
  const selector = builtSelector(object);
  if (!selector || selector.field.includes('comment')) return [];
  return builtLeaves(object.value, selector).flatMap((leaf) =>
    isPending(leaf) && leaf.path[0] !== 'metadata' ? [leaf.path] : [],
  );
}
