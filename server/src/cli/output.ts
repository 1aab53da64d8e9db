import type { Plaintext } from '../keys';
import { isTerminal, print } from './stdout';

export { print };

export const EXIT = { done: 0, problems: 1, failed: 2 } as const;

/** Text from a repository must not reach a terminal as control sequences, nor a CI runner as a `::` or `##[` command. */
export function printable(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]|(?<=^ {0,80}):(?=:)|#(?=#\w*\[)/gmu, escape);
}

/** The same, for text that must also stay on its line. */
export function printableLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

export function printableJson(value: object): string {
  return `${printable(JSON.stringify(value, undefined, 2))}\n`;
}

export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** Exact bytes, but for a final line break on a terminal. */
export function printPlaintext(plaintext: Plaintext): void {
  print(plaintext.bytes());
  if (isTerminal() && plaintext.bytes().at(-1) !== 0x0a) print('\n');
}

const STYLES = { error: 31, warning: 33, information: 36, bold: 1, dim: 2 } as const;

export function styled(style: keyof typeof STYLES, text: string): string {
  const colour = isTerminal() && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return colour ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}
