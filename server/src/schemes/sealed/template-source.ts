// Between a template's own offsets and those of the file, where it is indented, folded or escaped.
import { countBefore, nextLineStart, type ScalarNode, type Span, type TextEdit } from '../../document';

const SPACE = /[ \t\r\n]/;
const ESCAPE = /\\(?:x..|u.{4}|U.{8}|\r\n|[^])/y;
const ESCAPED_SPACE = /^\\([ tnr\t]|(x|u00|U0{6})(09|0[aAdD]|20))$/;

export class TemplateSource {
  /** Where each UTF-16 unit of the value is written. */
  private readonly places: Span[] = [];
  private readonly start: number;

  constructor(
    private readonly text: string,
    private readonly scalar: ScalarNode,
  ) {
    const { style, span, value } = scalar;
    const block = style === 'literal' || style === 'folded';
    this.start = block ? Math.min(nextLineStart(text, span.start), span.end) : span.start + (style === 'plain' ? 0 : 1);
    // Only white space is added or lost on the way, so all else pairs off in order.
    let at = this.start;
    while (this.places.length < value.length) {
      const isSpace = SPACE.test(value.charAt(this.places.length));
      let token = this.tokenAt(at);
      while (/^\\[\r\n]/.test(token) || (!isSpace && isSpaceToken(token))) token = this.tokenAt((at += token.length));
      const end = isSpace && !isSpaceToken(token) ? at : at + token.length;
      const units = token.startsWith('\\U') && !token.startsWith('\\U0000') && end > at ? 2 : 1;
      for (let unit = 0; unit < units; unit++) this.places.push({ start: at, end });
      at = end;
    }
  }

  toFile({ start, end }: Span): Span {
    const upTo = this.places[Math.min(end, this.places.length) - 1]?.end ?? this.start;
    return { start: start < end ? (this.places[start]?.start ?? upTo) : upTo, end: upTo };
  }

  toTemplate(offset: number): number {
    return countBefore(this.places, ({ start }) => start < offset);
  }

  /** `replacement` is one line with no single quote in it. */
  replace(span: Span, replacement: string): TextEdit {
    return { span: this.toFile(span), text: this.escape(replacement) };
  }

  escape(replacement: string): string {
    return this.scalar.style === 'double' ? JSON.stringify(replacement).slice(1, -1) : replacement;
  }

  private tokenAt(at: number): string {
    const { style, span } = this.scalar;
    if (at >= span.end) return '';
    if (style === 'single' && this.text.startsWith("''", at)) return "''";
    ESCAPE.lastIndex = at;
    return (style === 'double' && ESCAPE.exec(this.text)?.[0]) || this.text.charAt(at);
  }
}

function isSpaceToken(token: string): boolean {
  return token.length === 1 ? SPACE.test(token) : ESCAPED_SPACE.test(token);
}

/** How to read `key` in the place of the reference at `span`: as a field where Go allows that, else with `index`. */
export function referenceTo(key: string, template: string, { start, end }: Span): string {
  const root = /^(index\s+)?\$/.test(template.slice(start, end)) ? '$' : '';
  if (/^[A-Za-z_]\w*$/.test(key)) return `${root}.${key}`;
  const call = `index ${root || '.'} ${JSON.stringify(key)}`;
  const opensCommand = /(\{\{-?|[(=]|\b(if|with|range)\s)\s*$/.test(template.slice(Math.max(0, start - 80), start));
  return opensCommand ? call : `(${call})`;
}
