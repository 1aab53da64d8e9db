// Ciphertext that stands inside a manifest. It can be read there, but no command writes it.
import { detectSops, embeddedFilesWrittenIn } from '../deploy';
import { type Document, formatPath, type Leaf, leavesOf, lookup, parse } from '../document';
import { objectsIn } from '../kubernetes';
import { mentionsScheme, wholeFileOf } from '../protection/schemes';
import type { Workspace } from '../workspace/workspace';

export interface NestedFile {
  /** It has the manifest's path. */
  readonly document: Document;
  /** Where in the manifest it stands. */
  readonly within: string;
}

/** In a Secret's data it is base64, which shows no sign of its scheme. */
export function mayHoldCiphertext(text: string): boolean {
  return mentionsScheme(text) || /\bkind["']?:\s*["']?Secret/.test(text);
}

/** The items of its Lists, and the SOPS files in a Secret's data, in a string or in a field. */
export function nestedFilesIn(workspace: Workspace, manifest: Document): NestedFile[] {
  if (manifest.format === 'binary' || manifest.problems.length > 0 || wholeFileOf(workspace, manifest)) return [];
  const leaves = leavesOf(manifest);
  return [...inTexts(manifest, leaves), ...inFields(manifest, leaves)];
}

function inTexts(manifest: Document, leaves: readonly Leaf[]): NestedFile[] {
  const texts = [
    ...embeddedFilesWrittenIn(manifest).map(({ key, text }) => ({ text, within: key.value })),
    ...leaves.map(({ path, scalar }) => ({ text: scalar.value, within: formatPath(path) })),
  ];
  return texts.flatMap(({ text, within }) => {
    const { encrypted, marker = 'yaml' } = detectSops(text);
    return encrypted ? { document: parse(manifest.path, text, { format: marker }), within } : [];
  });
}

function inFields(manifest: Document, leaves: readonly Leaf[]): NestedFile[] {
  const items = objectsIn(manifest).filter(({ path }) => path.length > 0);
  const signed = leaves
    .filter(({ path }) => path.at(-2) === 'sops' && path.at(-1) === 'mac')
    .map(({ root, path }) => ({ root, path: path.slice(0, -2) }));
  const byNode = new Map([...items, ...signed].map((address) => [lookup(manifest, address), address.path]));
  return [...byNode].flatMap(([node, path]) =>
    node ? { document: { ...manifest, roots: [node] }, within: formatPath(path) } : [],
  );
}
