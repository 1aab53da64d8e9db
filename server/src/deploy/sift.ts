// Most of a repository is charts' values, and most of those have nothing to do with Secrets.
import { type Entry, mergedEntriesOf, type Node, type Path, resolveAlias } from '../document';

export const VALUES: Path = ['spec', 'values'];

// A reference, a variable, or the settings of the charts that install Flux and cert-manager.
const SIGN = /secret|\$[{$]|certificate|credentialName|key|gitRepository|kustomization|instance|ResourceNamespace/i;
const SIGN_OR_ALIAS = new RegExp(`${SIGN.source}|\\*`, 'i');

/** A HelmRelease with only those branches of its values that may matter. Each kept map has all its own scalars. */
export function siftValues(text: string, node: Node, [step, ...rest] = VALUES): Node {
  const map = resolveAlias(node);
  if (map.kind !== 'map') return node;
  if (step === undefined) return sifted(text, map) ?? { ...map, entries: [] };
  const entries = mergedEntriesOf(map).map(({ key, value }) => ({
    key,
    value: key.value === step ? siftValues(text, value, rest) : value,
  }));
  return { ...map, entries };
}

function sifted(text: string, written: Node): Node | undefined {
  const node = resolveAlias(written);
  if (!SIGN_OR_ALIAS.test(text.slice(node.span.start, node.span.end))) return undefined;
  if (node.kind !== 'map') return node;
  const entries: Entry[] = [];
  let matters = false;
  for (const { key, value } of mergedEntriesOf(node)) {
    const kept = SIGN.test(key.value) ? value : sifted(text, value);
    matters ||= kept !== undefined;
    if (kept ?? resolveAlias(value).kind === 'scalar') entries.push({ key, value: kept ?? value });
  }
  return matters ? { kind: 'map', span: node.span, flow: node.flow, entries } : undefined;
}
