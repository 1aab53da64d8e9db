// The source line under a finding. It is rebuilt from the tree, so that only what is known to be harmless is shown.
import {
  countBefore,
  type Document,
  entriesOf,
  itemsOf,
  lineEnd,
  lineStart,
  type Node,
  type Span,
} from '../../document';
import { holdsPrivateKey } from '../../schemes/secret-content';

const SAFE_FIELD = /^(apiVersion|kind|type|name|namespace|path|provider|lastmodified|version|\w+_(regex|suffix))$/;
const SECRET_PARENT = /^(data|stringData|encryptedData|secrets|sshSecrets|substitute|values)$/;
const MASK = '•••';
const MAX_PIECE = 60;

export interface Excerpt {
  readonly text: string;
  /** The part of `text` that the finding is about. */
  readonly span: Span;
}

interface Piece extends Span {
  readonly shown: string | undefined;
}

/** Returns a function that is quick to call for many findings. A file that does not parse has no excerpts. */
export function excerptsOf(document: Document): (span: Span) => Excerpt | undefined {
  let pieces: Piece[] | undefined;
  return (span) =>
    document.problems.length > 0 ? undefined : excerpt(document.text, (pieces ??= piecesOf(document)), span);
}

function piecesOf({ text, roots, comments, path }: Document): Piece[] {
  const pieces: Piece[] = comments.map(({ span }) => ({ shown: '# …', ...span }));
  const visit = (node: Node, described: boolean, safe: boolean): void => {
    if (node.kind === 'scalar' || node.kind === 'alias') {
      const source = text.slice(node.span.start, node.span.end);
      const hidden = /^["']?ENC\[/.test(source) ? 'ENC[…]' : MASK;
      if (source !== '')
        pieces.push({
          shown: safe && source.length <= MAX_PIECE && !holdsPrivateKey(source) ? undefined : hidden,
          ...node.span,
        });
      return;
    }
    for (const item of itemsOf(node)) visit(item, described, false);
    for (const { key, value } of entriesOf(node)) {
      // A password in braces reads as a key with no value.
      visit(key, described, !(node.flow && value.span.start === value.span.end));
      visit(value, described && !SECRET_PARENT.test(key.value), described && SAFE_FIELD.test(key.value));
    }
  };
  // In any other file, a field of one of these names could hold anything.
  for (const root of roots)
    visit(root, path.endsWith('/.sops.yaml') || entriesOf(root).some(({ key }) => key.value === 'kind'), false);
  return pieces.sort((a, b) => a.start - b.start);
}

function excerpt(source: string, pieces: readonly Piece[], span: Span): Excerpt | undefined {
  const [first, last] = [lineStart(source, span.start), lineEnd(source, span.start)];
  const from = countBefore(pieces, ({ start }) => start < first);
  const onLine = pieces.slice(
    from,
    countBefore(pieces, ({ start }) => start < last),
  );
  // The middle of a value of several lines, or a whole file on one line.
  if ((pieces[from - 1]?.end ?? 0) > first || onLine.length === 0 || onLine.length > 12) return undefined;
  let [text, position] = ['', first];
  const marked: Span[] = [];
  for (const { start, end, shown } of onLine) {
    if (start < position) continue;
    // Between values there is only punctuation, or a tag or anchor, which could be a password that YAML misread.
    text += source
      .slice(position, start)
      .replace(/[!&]\S*/g, MASK)
      .replaceAll('\t', ' ');
    const piece = shown ?? source.slice(start, Math.min(end, last));
    if (start < Math.max(span.end, span.start + 1) && span.start < end)
      marked.push({ start: text.length, end: text.length + piece.length });
    text += piece;
    position = Math.min(end, last);
  }
  text += source
    .slice(position, last)
    .replace(/[!&]\S*/g, MASK)
    .trimEnd();
  return { text, span: { start: marked[0]?.start ?? 0, end: marked.at(-1)?.end ?? text.length } };
}
