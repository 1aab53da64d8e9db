// Changes to a SealedSecret that take several passes, since each must see the text that the one before left.
import {
  type Address,
  applyEdits,
  carryingComments,
  type Content,
  type Document,
  entriesOf,
  lookup,
  lookupMerged,
  mergedEntriesOf,
  type Node,
  refuseOverLimit,
  type Path,
  removeEntry,
  startsWithPath,
  reparse,
  resolveAlias,
  setValue,
  type TextEdit,
} from '../../document';
import { UserError } from '../../user-error';
import { type Binding, boundFields, type Scope, scopeAnnotation, WIDE_SCOPES } from './binding';
import { TEMPLATE } from './resource';

export function edited(document: Document, edits: readonly TextEdit[]): Document {
  const next = reparse(document, applyEdits(document.text, edits));
  refuseOverLimit(next);
  if (next.problems.length === 0) return next;
  throw new UserError('unwritable', 'The change would break this file.', 'Write its aliases out, and try again.');
}

export function withValue(document: Document, address: Address, content: Content): Document {
  return edited(document, setValue(document, address, content));
}

/** Throws for an entry that a merge key brings, which would otherwise stay unnoticed. */
export function without(document: Document, address: Address): Document {
  return lookupMerged(document, address) ? edited(document, removeEntry(document, address)) : document;
}

/** Also removes the map around the entry, if that leaves it empty. */
export function withoutLast(document: Document, address: Address): Document {
  const parent = { root: address.root, path: address.path.slice(0, -1) };
  if (!lookup(document, address) || entriesOf(lookup(document, parent)).length > 1) return without(document, address);
  // Only the comment on the entry's own line goes with it.
  const isOwn = (path: Path, trailing: boolean): boolean => trailing && startsWithPath(path, address.path);
  const move = (path: Path, trailing: boolean): Path | undefined =>
    startsWithPath(path, parent.path) && !isOwn(path, trailing) ? path : undefined;
  return carryingComments(document, address.root, move, (bare) => without(bare, parent));
}

/** Sets the scope where the controller reads it. A copy under the template is kept only if it agrees. */
export function withScope(document: Document, root: number, scope: Scope): Document {
  const at = (base: Address['path'], one: Scope): Address => ({
    root,
    path: [...base, 'metadata', 'annotations', scopeAnnotation(one)],
  });
  const others = WIDE_SCOPES.filter((other) => other !== scope).flatMap((other) => [
    at([], other),
    at(TEMPLATE, other),
  ]);
  const move = (path: Path): Path | undefined =>
    others.some((other) => startsWithPath(path, other.path)) ? at([], scope).path : undefined;
  return carryingComments(document, root, move, (bare) =>
    others.reduce(withoutLast, scope === 'strict' ? bare : withValue(bare, at([], scope), 'true')),
  );
}

/** Notes under the template what all the values are sealed for, as kubeseal does, where the file says otherwise. */
export function withNotedBinding(document: Document, root: number, binding: Binding): Document {
  return boundFields(binding.scope).reduce((current, field) => {
    const address = { root, path: [...TEMPLATE, 'metadata', field] };
    const said = lookupMerged(current, address) ?? lookupMerged(current, { root, path: ['metadata', field] });
    const text = binding[field];
    return text === undefined || (said && contentOf(said) === text) ? current : withValue(current, address, text);
  }, document);
}

/** A copy in which every scalar is text, as all of them are in labels, annotations and Secret data. */
export function contentOf(source: Node): Content {
  const node = resolveAlias(source);
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'list') return node.items.map(contentOf);
  return new Map(mergedEntriesOf(node).map(({ key, value }) => [key.value, contentOf(value)]));
}
