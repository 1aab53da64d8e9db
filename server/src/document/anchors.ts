import { ByDocument } from './derived';
import { UserError } from '../user-error';
import type { AliasNode, Document, Node, Span } from './model';

const aliasLists = new ByDocument<AliasNode[]>();

/** Refuses to remove `span` when an alias elsewhere needs an anchor within it, other than that of `kept`. */
export function checkAnchorsSurvive(document: Document, span: Span, kept?: Node): void {
  const within = (node: Node): boolean => span.start <= node.span.start && node.span.end <= span.end;
  if (aliasesOf(document).some((alias) => alias.target !== kept && within(alias.target) && !within(alias))) {
    const message = 'This holds an anchor that an alias elsewhere in the file needs.';
    throw new UserError('alias', message, 'Write the value out at the alias first.');
  }
}

function aliasesOf(document: Document): readonly AliasNode[] {
  const known = aliasLists.get(document);
  if (known) return known;
  const aliases: AliasNode[] = [];
  const visit = (node: Node): void => {
    if (node.kind === 'alias') aliases.push(node);
    else if (node.kind === 'list') node.items.forEach(visit);
    else if (node.kind === 'map') for (const { value } of node.entries) visit(value);
  };
  document.roots.forEach(visit);
  aliasLists.set(document, aliases);
  return aliases;
}
