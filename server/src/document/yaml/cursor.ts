import { lineEnd } from '../lines';
import { Tree } from './tree';

/** Thrown to leave the text to the `yaml` package. */
export class Unusual extends Error {}

const UNUSUAL = new Unusual();
const SPACE = 0x20;
const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;

export function giveUp(): never {
  throw UNUSUAL;
}

/** The scanner's place in the text, and its moves over white space and comments. Every CR here has its LF. */
export class Cursor {
  readonly tree = new Tree();
  at = 0;
  lineStart = 0;
  /** Of the line that `nextLine` stopped on; -1 at a document marker or the end of the text. */
  indent = -1;

  constructor(readonly text: string) {}

  peek(): string {
    return this.text.charAt(this.at);
  }

  /** True at white space, a line break or the end of the text. */
  isBlank(offset: number): boolean {
    return offset >= this.text.length || this.text.charCodeAt(offset) <= SPACE;
  }

  isBreak(offset: number): boolean {
    if (offset >= this.text.length) return true;
    const code = this.text.charCodeAt(offset);
    return code === LF || code === CR;
  }

  atIndicator(indicator: '-' | ':'): boolean {
    return this.peek() === indicator && this.isBlank(this.at + 1);
  }

  /** True when at most a comment is left on the line. */
  atLineEnd(): boolean {
    return this.isBreak(this.at) || this.peek() === '#';
  }

  atMarker(marker: '---' | '...'): boolean {
    return this.text.startsWith(marker, this.at) && this.isBlank(this.at + 3);
  }

  skipSpaces(): void {
    const { text } = this;
    let { at } = this;
    while (at < text.length && text.charCodeAt(at) === SPACE) at++;
    this.at = at;
  }

  skipSpacesAndTabs(): void {
    for (this.skipSpaces(); this.text.charCodeAt(this.at) === TAB; this.skipSpaces()) this.at++;
  }

  /** Moves past the line break. Only white space and a comment may come before it. */
  finishLine(): void {
    const { text } = this;
    if (!this.isBreak(this.at)) this.skipSpacesAndTabs();
    if (this.peek() === '#') {
      const span = { start: this.at, end: lineEnd(text, this.at) };
      this.tree.comments.push({ span, text: text.slice(span.start + 1, span.end) });
      this.at = span.end;
    }
    if (!this.isBreak(this.at)) giveUp();
    if (this.at < text.length) this.at += text.charCodeAt(this.at) === CR ? 2 : 1;
    this.lineStart = this.at;
  }

  /** From the start of a line to the first thing that is not blank or a comment. Returns how many lines it skipped. */
  skipEmptyLines(): number {
    let skipped = 0;
    for (this.skipSpaces(); this.at < this.text.length && this.atLineEnd(); this.skipSpaces()) {
      this.finishLine();
      skipped++;
    }
    if (this.peek() === '\t') giveUp();
    const column = this.at - this.lineStart;
    const ended = this.at === this.text.length || (column === 0 && (this.atMarker('---') || this.atMarker('...')));
    this.indent = ended ? -1 : column;
    return skipped;
  }

  nextLine(): number {
    this.finishLine();
    return this.skipEmptyLines();
  }

  /** Moves past what the sticky `pattern` matches here, if it does. */
  take(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }
}
