import { tokenize, type Token } from '../syntax/lexer';
import type { Span } from '../syntax/tree';

export interface Completion {
  /** A `field` is a key after a dot; a `quoted-key` is one inside the quotes of `index . "…"`. */
  readonly expects: 'field' | 'quoted-key' | 'function';
  /** What has been typed of the name, up to the offset. It excludes the dot or quote. */
  readonly prefix: Span;
  /** For a field: the whole `.prefix` or `$.prefix`, to replace with an `index` call if the key is no identifier. */
  readonly operand?: Span;
  /** For a function: whether a keyword could stand here too. */
  readonly startsAction?: boolean;
}

/** What can be typed at `offset`. Only the text before it counts, so the template may be unfinished or broken. */
export function completionAt(source: string, offset: number): Completion | undefined {
  const before = source.slice(0, offset);
  const tokens = tokenize(before);
  const opening = tokens.findLastIndex(({ kind }) => kind === '{{');
  if (opening < 0 || tokens.slice(opening).some(({ kind }) => kind === '}}')) return undefined;
  // With the name and space taken out, one character stands for each token.
  const shape = tokens.slice(opening).filter(isSyntax).map(symbolOf).join('').slice(-100);
  const suffix = (pattern: RegExp): Span => ({
    start: offset - (pattern.exec(before.slice(-300))?.[0].length ?? 0),
    end: offset,
  });
  const dotIsRoot = isDotRoot(tokens.slice(0, opening), tokens.slice(opening));

  const unclosed = tokens.findLast(({ kind, span }) => kind === 'error' && span.end === offset && span.start > 0);
  if (unclosed && /["'`]/.test(source.charAt(unclosed.span.start))) {
    const [, root] = /i +([.$]) +$/.exec(shape) ?? [];
    const prefix = { start: unclosed.span.start + 1, end: offset };
    return root === '$' || (root && dotIsRoot) ? { expects: 'quoted-key', prefix } : undefined;
  }
  const field = suffix(/(?<=[\s({|=])\$?\.(?:[\p{L}\p{Nd}_][\p{L}\p{Nd}_.-]*)?$/u);
  if (field.start < offset) {
    const viaVariable = source.charAt(field.start) === '$';
    const prefix = { start: field.start + (viaVariable ? 2 : 1), end: offset };
    return viaVariable || dotIsRoot ? { expects: 'field', prefix, operand: field } : undefined;
  }
  if (!/(?:[{(|=] *|k +)[nik]?$/.test(shape)) return undefined;
  return { expects: 'function', prefix: suffix(/[\p{L}\p{Nd}_]*$/u), startsAction: /\{ *[nik]?$/.test(shape) };
}

const isSyntax = ({ kind }: Token): boolean => kind !== 'error' && kind !== 'eof';

function symbolOf({ kind, text }: Token): string {
  if (kind === 'identifier') return text === 'index' ? 'i' : /^(?:if|else|with|range)$/.test(text) ? 'k' : 'n';
  if (kind === 'space') return ' ';
  if (kind === '{{') return '{';
  return /^(?:[.$(|]|:?=)$/.test(text) ? text : '?';
}

/** Follows the blocks that are still open. Inside a define, dot is taken to be the root, as it usually is. */
function isDotRoot(earlier: readonly Token[], action: readonly Token[]): boolean {
  const words = [...earlier, ...action].filter(({ kind }) => kind !== 'space');
  const current = action[0]?.span.start;
  const rebinds: boolean[] = [];
  words.forEach(({ kind, span }, position) => {
    if (kind !== '{{') return;
    const keyword = words[position + 1]?.text ?? '';
    if (keyword === 'else' && rebinds.length > 0) {
      rebinds[rebinds.length - 1] = span.start !== current && words[position + 2]?.text === 'with';
    } else if (span.start === current) return;
    else if (keyword === 'end') rebinds.pop();
    else if (/^(?:if|with|range|define|block)$/.test(keyword)) rebinds.push(keyword === 'with' || keyword === 'range');
  });
  return !rebinds.includes(true);
}
