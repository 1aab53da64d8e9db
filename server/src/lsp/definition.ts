// Go to definition, from a template's reference to the key that it reads.
import { relevantDocument } from '../service/hover';
import { definitionInTemplate } from '../service/sealed/template-help';
import type { Location, Position } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { type Session, toRange } from './session';

export function definitionAt(
  { workspace }: Session,
  path: string,
  text: TextDocument,
  position: Position,
): Location | null {
  const document = relevantDocument(workspace, path);
  const span = document && definitionInTemplate(workspace, document, text.offsetAt(position));
  return span ? { uri: text.uri, range: toRange(text, span) } : null;
}
