// A slip in apiVersion or kind makes the cluster refuse an object, and hides it from all the rules for its kind.
import { type Node, scalarAt, setValue } from '../../document';
import { objectOf } from '../../kubernetes';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { isSubstituted } from '../../schemes/secret-content';
import { editFix, type Report, type RuleContext } from '../rule';
import { unlessRefused } from './fixes';
import { overlaid } from './overlays';

export interface ResourceTypes {
  readonly group: string;
  readonly kinds: readonly string[];
  /** The newest first. */
  readonly versions: readonly [string, ...string[]];
}

const WELL_FORMED_VERSION = /^v\d+((alpha|beta)\d+)?$/;

export function misspeltTypes(context: RuleContext, types: ResourceTypes): Report[] {
  return context.document.roots.flatMap((node, root) => {
    const slips = slipsIn(context, node, types);
    if (slips.length === 0) return [];
    // A patch that has a target may call itself anything.
    const { isFragment, isTemplate } = overlaid(context, { value: node, root });
    return isFragment || isTemplate ? [] : slips.map((slip) => report(context, root, slip));
  });
}

interface Slip {
  readonly field: 'apiVersion' | 'kind';
  readonly span: Report['span'];
  readonly written: string;
  readonly meant: string;
  /** A later release may bring this version. */
  readonly mayBeNewer?: boolean;
}

function slipsIn({ schemas }: RuleContext, node: Node, { group, kinds, versions }: ResourceTypes): Slip[] {
  const { value } = objectOf(node);
  const kind = scalarAt(value, 'kind');
  const meantKind = kind && nearMiss(kind.value, kinds);
  const type = meantKind ? scalarAt(value, 'apiVersion') : undefined;
  if (!kind || !type || !meantKind || isSubstituted(type.value) || schemas?.find(type.value, kind.value).length)
    return [];
  const [version = '', ownGroup = ''] = type.value.split('/').reverse();
  const [vendor = group] = group.split('.').slice(-2);
  const isOurs = ownGroup === '' ? kind.value === meantKind : ownGroup.includes(vendor) || nearMiss(ownGroup, [group]);
  if (!isOurs) return [];
  const meant = `${group}/${nearMiss(version, versions) ?? versions[0]}`;
  const mayBeNewer = ownGroup === group && WELL_FORMED_VERSION.test(version);
  const slips: Slip[] = [
    { field: 'apiVersion', span: type.span, written: type.value, meant, mayBeNewer },
    { field: 'kind', span: kind.span, written: kind.value, meant: meantKind },
  ];
  return slips.filter((slip) => slip.written !== slip.meant);
}

function report({ document }: RuleContext, root: number, { field, span, written, meant, mayBeNewer }: Slip): Report {
  const edits = () => setValue(document, { root, path: [field] }, meant);
  return {
    span,
    severity: mayBeNewer ? 'warning' : undefined,
    message: mayBeNewer
      ? `No release that Keyloupe knows serves ${written}. Write ${meant}, or add the newer CRD to the repository.`
      : `There is no ${field} ${written}. Spell it ${meant}.`,
    fixes: unlessRefused(() => [editFix(`Change to ${meant}`, document, edits(), field === 'kind')]),
  };
}
