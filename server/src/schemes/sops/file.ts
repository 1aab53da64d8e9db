import { groupBy, remember } from '../../collections';
import { ByDocument, type Document, textAt } from '../../document';
import { IDENTITY_FIELDS, isManifest } from '../../kubernetes';
import { type Block, blockOf, type Metadata, readMetadata } from './metadata';
import { describeSelector, type Selector } from './selector';
import { type Contents, type SopsLeaf, walk } from './walk';

/** YAML documents under one data key and one MAC: normally the whole file. */
export interface SopsFile extends Contents {
  readonly document: Document;
  readonly roots: readonly number[];
  /** sops repeats the block in each document, and reads only the first. */
  readonly blocks: readonly [Block, ...Block[]];
  readonly metadata: Metadata;
  /** The file holds other documents too, so sops refuses it. Flux takes each document by itself. */
  readonly joined: boolean;
}

const files = new ByDocument<readonly SopsFile[]>();

/** Empty for a file that SOPS has not encrypted; more than one when separately encrypted files were joined. */
export function sopsFilesIn(document: Document): readonly SopsFile[] {
  return remember(files, document, () => read(document));
}

function read(document: Document): SopsFile[] {
  const all = [...document.roots.keys()];
  const byMac = groupBy(
    all.flatMap((root) => blockOf(document, root) ?? []),
    ({ tree }) => textAt(tree, 'mac'),
  );
  return [...byMac.values()].map((blocks) => {
    const joined = byMac.size > 1 || blocks[0].root > 0 || (document.isStream === true && blocks.length < all.length);
    const roots = joined ? blocks.map(({ root }) => root) : all;
    const metadata = readMetadata(document, blocks[0]);
    return { document, roots, blocks, metadata, joined, ...walk(document, metadata.selector, roots) };
  });
}

/** Judged from the text, since a damaged file can lose its `sops` block in parsing and must not pass as plain. */
export function mentionsSops(text: string): boolean {
  return text.includes('ENC[AES256_GCM,');
}

/** The clear values that `selector` would encrypt and the file's own does not, a manifest's identity aside. */
export function uncoveredBy({ document, leaves, roots, metadata }: SopsFile, selector: Selector): SopsLeaf[] {
  if (describeSelector(selector) === describeSelector(metadata.selector)) return [];
  const wanted = walk(document, selector, roots).leaves;
  const isIdentity = ({ root, path }: SopsLeaf): boolean =>
    isManifest(document.roots[root]) && IDENTITY_FIELDS.some((field) => field === path[0]) && path.length <= 2;
  return leaves.filter(
    (leaf, index) => !leaf.selected && leaf.state === 'clear' && wanted[index]?.selected && !isIdentity(leaf),
  );
}
