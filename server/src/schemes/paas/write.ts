// Putting ciphertext in a file in the file's own style: on one line, quoted, or wrapped in a block.
import {
  type Address,
  applyEdits,
  type Document,
  indentOfLine,
  layoutOf,
  leavesOf,
  lineEnd,
  lineStart,
  lookup,
  reparse,
  type ScalarNode,
  setValue,
  textAt,
  type TextEdit,
} from '../../document';
import { compact } from './cipher';
import { paasObjectsIn, type PaasSecret } from './object';

export interface NewCiphertext {
  readonly address: Address;
  readonly ciphertext: string;
}

/** Each scalar among `secrets` once, with the place where it is written: aliases share their anchor's. */
export function writtenPlaces(
  document: Document,
  secrets: readonly PaasSecret[],
): { secret: PaasSecret; address: Address }[] {
  const leaves = new Map(leavesOf(document).flatMap((leaf) => (leaf.alias ? [] : [[leaf.scalar, leaf]])));
  return secrets.flatMap((secret) => {
    const address = leaves.get(secret.scalar);
    leaves.delete(secret.scalar);
    return address ? { secret, address } : [];
  });
}

export function ciphertextEdits(document: Document, values: readonly NewCiphertext[]): TextEdit[] {
  const plain = ({ address, ciphertext }: NewCiphertext): TextEdit[] => setValue(document, address, ciphertext);
  if (document.format !== 'yaml') return values.flatMap(plain);

  const models = paasObjectsIn(document).flatMap(({ secrets }) =>
    secrets.filter(({ state }) => state === 'ciphertext').map(({ scalar }) => scalar),
  );
  const styled = (value: NewCiphertext): TextEdit[] => {
    const old = lookup(document, value.address);
    const model = models.find((scalar) => scalar === old) ?? models[0];
    return plain(value).map((edit) => (model ? restyle(document, edit, value.ciphertext, model, model === old) : edit));
  };
  const edits = values.flatMap(styled);
  if (readsBack(document, edits, values)) return edits;
  // A block cannot stand inside braces, and swallows a comment that is indented as deeply as it is.
  return values.flatMap((value) => (readsBack(document, styled(value), [value]) ? styled(value) : plain(value)));
}

/** Turns an edit that writes `ciphertext` on one line into one that writes it as `model` is written. */
function restyle(document: Document, edit: TextEdit, ciphertext: string, model: ScalarNode, own: boolean): TextEdit {
  const { text } = document;
  const [opening, closing] = edit.text.split(ciphertext);
  if (opening === undefined || closing === undefined) return edit;
  const [before, after] = [opening.replace(/["']$/, ''), closing.replace(/^["']/, '')];
  const { newline, step } = layoutOf(document);

  const isBlock = model.style === 'folded' || model.style === 'literal';
  const [head = '', ...rest] = text.slice(model.span.start, model.span.end).split(/\r?\n/);
  const lines = (isBlock ? rest : [head, ...rest]).map(compact).filter(Boolean);
  const width = lines.length > 1 ? Math.max(...lines.map(({ length }) => length)) : ciphertext.length;
  const lead = text.slice(lineStart(text, edit.span.start), edit.span.start) + before;
  const indent = own && rest.length > 0 ? indentOfLine(text, model.span.end) : indentOfLine(lead, lead.length) + step;
  const body = (ciphertext.match(new RegExp(`.{1,${width}}`, 'g')) ?? []).join(newline + indent);

  if (!isBlock) {
    const quote = /^["']/.exec(head)?.[0] ?? '';
    return { span: edit.span, text: before + quote + body + quote + after };
  }
  // A comment behind the value moves behind the block's header.
  const end = after.includes('\n') ? edit.span.end : lineEnd(text, edit.span.end);
  const tail = after + text.slice(edit.span.end, end);
  const comment = tail.slice(0, lineEnd(tail, 0));
  const header = /^\S+/.exec(head)?.[0].replace(/\d/, '') ?? '';
  return {
    span: { start: edit.span.start, end },
    text: before + header + comment + newline + indent + body + tail.slice(comment.length),
  };
}

function readsBack(document: Document, edits: readonly TextEdit[], values: readonly NewCiphertext[]): boolean {
  const ordered = edits.toSorted((a, b) => a.span.start - b.span.start);
  if (ordered.some((edit, at) => edit.span.start < (ordered[at - 1]?.span.end ?? 0))) return false;
  const after = reparse(document, applyEdits(document.text, edits));
  return (
    after.problems.length === 0 &&
    after.comments.length === document.comments.length &&
    values.every(({ address, ciphertext }) => textAt(lookup(after, address))?.replace(/\s/g, '') === ciphertext)
  );
}
