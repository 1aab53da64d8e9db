// Flux decrypts an object as it is built, so its sops block covers every value that the build has put there.
import type { BuiltObject } from '../deploy';
import { parse, type Path } from '../document';
import { type Value, valueAt } from '../kubernetes';
import { DEFAULT_SELECTOR, isPending, type Selector, selectorsIn, type SopsLeaf, walk } from '../schemes/sops';

const NO_TEXT = parse('built.yaml', '');

export function builtLeaves(value: Value, selector: Selector = DEFAULT_SELECTOR): readonly SopsLeaf[] {
  return walk({ ...NO_TEXT, roots: [value] }, selector).leaves;
}

/** Where decryption fails for want of ciphertext. Metadata is left out, since Flux adds some only afterwards. */
export function clearPathsIn({ value }: BuiltObject): Path[] {
  const block = valueAt(value, 'sops', 'mac') && valueAt(value, 'sops');
  const [selector = DEFAULT_SELECTOR] = block ? selectorsIn(block) : [];
  if (!block || selector.field.includes('comment')) return [];
  return builtLeaves(value, selector).flatMap((leaf) =>
    isPending(leaf) && leaf.path[0] !== 'metadata' ? [leaf.path] : [],
  );
}
