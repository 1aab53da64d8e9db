// Merging SealedSecrets and Paas objects. Each value stands alone, so no key is needed, but it is bound to a name.
import { type Document, textAt } from '../../document';
import { bindingOfObject } from '../diff/version';
import { envelopesIn } from '../schemes';
import type { Workspace } from '../workspace';
import { mapThree, type Three } from './align';
import type { Member } from './members';
import type { Merger, Versions } from './merger';
import { Prints } from './prints';
import { mergeTrees } from './tree';

/** Undefined when neither side has such an object. */
export function boundMerger(workspace: Workspace, versions: Versions): Merger | undefined {
  const hasObjects = (document: Document): boolean => envelopesIn(workspace, document).length > 0;
  if (!hasObjects(versions.ours) && !hasObjects(versions.theirs)) return undefined;
  const prints = new Prints(versions.ours.format);
  const clash = (documents: Three<Member>): string | undefined => bindingClash(workspace, documents);
  return {
    unverified: [],
    merge: async (choose) => {
      const document = mergeTrees(versions, { prints, choose, clash, baseLost: versions.baseLost });
      return Promise.resolve({ document, notes: [] });
    },
    harmonise: (_, second) => second.text,
  };
}

/** A value that was encrypted for one name would not open in an object of another. */
function bindingClash(workspace: Workspace, documents: Three<Member>): string | undefined {
  const bindings = mapThree(documents, ({ document, step }) => bindingOfObject(document, Number(step)));
  const names = new Set([...bindings.ours.keys(), ...bindings.theirs.keys()]);
  const differing = [...names].filter((name) => bindings.ours.get(name) !== bindings.theirs.get(name));
  if (differing.length === 0) return undefined;
  const texts = mapThree(documents, ({ document, node, step }) =>
    envelopesIn(workspace, document)
      .flatMap(({ envelope }) => envelope.values)
      .flatMap(({ root, path, encrypted }) => (root === step && encrypted ? (textAt(node, ...path) ?? '') : []))
      .map((text) => text.replace(/\s/g, '')),
  );
  const hasNewValue = (side: 'ours' | 'theirs'): boolean => texts[side].some((text) => !texts.base?.includes(text));
  const unchanged = (['ours', 'theirs'] as const).find(
    (side) => bindings.base && [...names].every((name) => bindings[side].get(name) === bindings.base?.get(name)),
  );
  const what = differing.join(' and ');
  if (!unchanged) return `has a different ${what} on each side, and its values are bound to that`;
  const [stayed, moved] = unchanged === 'ours' ? ['ours', 'their'] : ['theirs', 'our'];
  return hasNewValue(unchanged)
    ? `has a new ${what} on ${moved} side, and on ${stayed} a new value that is encrypted for the old one`
    : undefined;
}
