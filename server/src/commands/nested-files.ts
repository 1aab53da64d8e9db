// Ciphertext that stands inside a manifest. It can be read there, but no command writes it.
import { detectSops, embeddedFilesIn, objectsWrittenIn } from '../deploy';
import { type Document, leavesOf, lookup, parse } from '../document';
import { objectsIn } from '../kubernetes';
import { mentionsScheme, wholeFileOf } from '../protection/schemes';
import type { Workspace } from '../workspace/workspace';

/** In a Secret's data it is base64, which shows no sign of its scheme. */
export function mayHoldCiphertext(text: string): boolean {
  return mentionsScheme(text) || /\bkind["']?:\s*["']?Secret/.test(text);
}

/** The items of its Lists, and the SOPS files in a Secret's data, a string or a field. Each has the manifest's path. */
export function nestedFilesIn(workspace: Workspace, document: Document): Document[] {
  if (document.format === 'binary' || document.problems.length > 0 || wholeFileOf(workspace, document)) return [];
  const leaves = leavesOf(document);
  const embedded = objectsWrittenIn(document).flatMap(embeddedFilesIn);
  const texts = [...embedded.map(({ text }) => text), ...leaves.map(({ scalar }) => scalar.value)];
  const items = objectsIn(document).filter(({ path }) => path.length > 0);
  const macs = leaves.filter(({ path }) => path.at(-2) === 'sops' && path.at(-1) === 'mac');
  const places = [...items, ...macs.map(({ root, path }) => ({ root, path: path.slice(0, -2) }))];
  return [
    ...texts.flatMap((text) => {
      const { encrypted, marker = 'yaml' } = detectSops(text);
      return encrypted ? parse(document.path, text, { format: marker }) : [];
    }),
    ...[...new Set(places.flatMap((place) => lookup(document, place) ?? []))].map((node) => ({
      ...document,
      roots: [node],
    })),
  ];
}
