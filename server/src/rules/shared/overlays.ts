// What overlays make of an object, for rules that would otherwise judge a fragment as if it were whole.
import { type Path, startsWithPath, textAt } from '../../document';
import { originAt, type WrittenObject } from '../../kubernetes';
import type { BuiltObject, Placement } from '../../deploy';
import type { RuleContext } from '../rule';
import { graphFor } from './flux';
import { isNamedExample, looksLikeTemplate } from './templates';

interface Overlaid {
  /** It is a patch or a generator's input, and never an object by itself. */
  readonly isFragment: boolean;
  /** It is a template, and nothing builds it as it stands. */
  readonly isTemplate: boolean;
  /** One for each build that takes it as a resource. */
  readonly builds: readonly (Placement & { readonly object: BuiltObject })[];
}

/** This builds the graph, so ask only once the object by itself has shown a fault. */
export function overlaid(context: RuleContext, { value: node, root }: Pick<WrittenObject, 'value' | 'root'>): Overlaid {
  const { path, text } = context.document;
  const graph = graphFor(context);
  const placements = graph?.placementsOf(path) ?? [];
  const isWithin = (object: BuiltObject): boolean => {
    const { file, start } = originAt(object.value, 'apiVersion');
    return file !== path || (node.span.start <= start && start < node.span.end);
  };
  const builds = placements.flatMap((placement) => {
    const { object, document, role } = placement;
    const isOwn = document === root && (role === 'resource' || role === 'ksops') && object?.source.file === path;
    return isOwn && isWithin(object) ? [{ ...placement, object }] : [];
  });
  const isDirective = textAt(node, '$patch') !== undefined;
  const isUnused = context.source !== 'built' && (graph?.appliersUsing(path).length ?? 0) === 0;
  return {
    isFragment: builds.length === 0 && (isDirective || placements.some(({ role }) => role !== 'resource')),
    isTemplate: isUnused && (isNamedExample(path) || looksLikeTemplate(text.slice(node.span.start, node.span.end))),
    builds,
  };
}

/** Whether a patch sets or removes the field, or something around it. */
export function isOverwritten({ trail }: BuiltObject, path: Path): boolean {
  return trail
    .filter(({ kind }) => kind !== 'substitution')
    .flatMap(({ wrote, removed = [] }) => [...wrote, ...removed])
    .some((changed) => startsWithPath(path, changed) || startsWithPath(changed, path));
}

/** Whether something that cannot be followed may change the field. */
export function mayBeOverwritten({ doubts }: BuiltObject, path: Path): boolean {
  return doubts.some((doubt) => startsWithPath(path, doubt.path) || startsWithPath(doubt.path, path));
}
