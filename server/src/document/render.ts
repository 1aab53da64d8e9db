// Values to source text. This is the only code that quotes.
import { UserError } from '../user-error';
import type { Format, ScalarNode } from './model';
import { isLegacyBoolean, typePlain } from './scalar-type';

/** A string is always read back as that string. A `Literal` is written as it stands: `5`, `true`, `null`. */
export type Content = string | Literal | readonly Content[] | ReadonlyMap<string, Content>;

export interface Literal {
  readonly literal: string;
}

export interface Layout {
  readonly newline: string;
  /** One level of indentation. */
  readonly step: string;
  /** The indentation of a list under its key, which may be none. */
  readonly listStep: string;
  /** Set where a block scalar would swallow what follows it, so that text of several lines is quoted. */
  readonly noBlockScalars?: boolean;
}

const DEFAULT_LAYOUT: Layout = { newline: '\n', step: '  ', listStep: '  ' };

// What YAML cannot hold unescaped, or reads as a line break.
const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/u;
const UNPRINTABLE_IN_JSON = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function isMap(content: Content): content is ReadonlyMap<string, Content> {
  return content instanceof Map;
}

export function isList(content: Content): content is readonly Content[] {
  return Array.isArray(content);
}

/** A whole YAML document, with its final line break. */
export function renderYaml(content: Content, layout: Layout = DEFAULT_LAYOUT): string {
  return yamlBlock(content, '', layout) + layout.newline;
}

/** A collection in block style. The first line carries no indentation; the others carry `indent`. */
export function yamlBlock(content: Content, indent: string, layout: Layout): string {
  if (!isFilled(content)) return yamlInline(content, false);
  const lines = isMap(content)
    ? [...content].map(([key, value]) => `${yamlString(key, false)}:${yamlAfterKey(value, indent, layout)}`)
    : content.map((item) => `-${yamlAfterDash(item, indent, layout)}`);
  return lines.join(layout.newline + indent);
}

/** What follows `key:` for a key at `indent`. */
export function yamlAfterKey(content: Content, indent: string, layout: Layout): string {
  if (!isFilled(content))
    return ` ${yamlLiteralBlock(content, indent + layout.step, layout) ?? yamlInline(content, false)}`;
  const inner = indent + (isList(content) ? layout.listStep : layout.step);
  return layout.newline + inner + yamlBlock(content, inner, layout);
}

function yamlAfterDash(content: Content, indent: string, layout: Layout): string {
  const inner = `${indent}  `;
  return ` ${yamlLiteralBlock(content, inner, layout) ?? yamlBlock(content, inner, layout)}`;
}

export function isFilled(content: Content): content is ReadonlyMap<string, Content> | readonly Content[] {
  return isMap(content) ? content.size > 0 : isList(content) && content.length > 0;
}

/** Text of several lines as `|` or `|-`, when that holds it exactly. */
export function yamlLiteralBlock(content: Content, indent: string, layout: Layout): string | undefined {
  if (typeof content !== 'string' || layout.noBlockScalars || !content.includes('\n')) return undefined;
  if (UNPRINTABLE.test(content) || /^\s/.test(content) || /\n[^]/.test(content.slice(content.trimEnd().length)))
    return undefined;
  const lines = content.replace(/\n$/, '').split('\n');
  return [content.endsWith('\n') ? '|' : '|-', ...lines.map((line) => line && indent + line)].join(layout.newline);
}

/** Any content on one line. `inFlow` says that it will stand inside brackets. */
export function yamlInline(content: Content, inFlow: boolean, style?: ScalarNode['style']): string {
  if (typeof content === 'string') return yamlString(content, inFlow, style);
  if (isList(content)) return `[${content.map((item) => yamlInline(item, true)).join(', ')}]`;
  if (!isMap(content)) return content.literal;
  return `{${[...content].map(([key, value]) => `${yamlString(key, true)}: ${yamlInline(value, true)}`).join(', ')}}`;
}

/** Keeps the quotes of `style` where they can hold the text. */
export function yamlString(text: string, inFlow: boolean, style?: ScalarNode['style']): string {
  const printable = !UNPRINTABLE.test(text) && !/[\n\t]/.test(text);
  if (printable && style === 'single') return `'${text.replaceAll("'", "''")}'`;
  if (printable && style !== 'double' && isSafePlain(text, inFlow)) return text;
  return escapeUnprintable(JSON.stringify(text));
}

/** Makes JSON fit for a YAML file. */
export function escapeUnprintable(json: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(UNPRINTABLE_IN_JSON, escape);
}

function isSafePlain(text: string, inFlow: boolean): boolean {
  if (/^[\s,[\]{}#&*!|>'"%@`?:]|^-(\s|$)|^(---|\.\.\.)|^(<<|=)$|[\s:]$|:\s|\s#/.test(text)) return false;
  if (inFlow && /[,[\]{}:?]/.test(text)) return false;
  const sexagesimal = /^[-+]?\d[\d_]*:[\d:._]+$/.test(text);
  return typePlain(text).type === 'str' && !isLegacyBoolean(text) && !sexagesimal;
}

/** Without a layout, on one line. */
export function renderJson(content: Content, indent: string, layout: Layout | undefined): string {
  if (typeof content === 'string') return JSON.stringify(content);
  if (!isMap(content) && !isList(content)) return content.literal;
  const inner = indent + (layout?.step ?? '');
  const [open, close] = isMap(content) ? '{}' : '[]';
  const parts = isMap(content)
    ? [...content].map(([key, value]) => `${JSON.stringify(key)}: ${renderJson(value, inner, layout)}`)
    : content.map((item) => renderJson(item, inner, layout));
  if (!layout || parts.length === 0) return `${open}${parts.join(', ')}${close}`;
  return `${open}${parts.map((part) => layout.newline + inner + part).join(',')}${layout.newline}${indent}${close}`;
}

/** A value in a dotenv or INI file, which hold only text. */
export function renderFlatValue(content: Content, format: Format): string {
  if (isMap(content) || isList(content)) throw cannotHold(format, 'nested values');
  const text = typeof content === 'string' ? content : content.literal;
  if (format === 'dotenv') {
    if (text.includes('\\n'))
      throw cannotHold(format, 'a backslash before the letter n, which sops reads as a line break');
    return text.replaceAll('\n', '\\n');
  }
  if (!/^[\s\x85"'`]|[\s\x85\\]$|[#;\n\r]/.test(text)) return text;
  // Only the closing line may hold the quote, and the last one there ends the value.
  const opening = text.slice(0, Math.max(0, text.lastIndexOf('\n')));
  const quotes = text.includes('\n') ? ['"""', '`'] : ['`'];
  const quote = quotes.find((candidate) => !opening.includes(candidate));
  if (quote === undefined) throw cannotHold(format, 'several lines with both kinds of quote');
  return quote + text + quote;
}

export function renderFlatKey(name: string, format: Format): string {
  const valid = format === 'dotenv' ? /^[^#=\r\n][^=\r\n]*$/ : /^(?!-$)[^\s\x85#;["`=:]([^=:\r\n]*[^\s\x85=:])?$/;
  if (!valid.test(name)) throw cannotHold(format, 'a key of that name');
  return name;
}

/** Any content as a whole file. */
export function renderFile(content: Content, format: Exclude<Format, 'binary'>): string {
  if (format === 'yaml') return renderYaml(content);
  if (format === 'json') return `${renderJson(content, '', DEFAULT_LAYOUT)}\n`;
  return renderFlatFile(content, format, '\n');
}

export function renderSectionName(name: string): string {
  if (!/^[^\r\n]+$/.test(name)) throw cannotHold('ini', 'a section of that name');
  return name;
}

export function renderFlatFile(content: Content, format: 'dotenv' | 'ini', newline: string): string {
  if (!isMap(content)) throw cannotHold(format, 'values without a name');
  const lines = (map: ReadonlyMap<string, Content>, separator: string): string =>
    [...map]
      .map(([key, value]) => `${renderFlatKey(key, format)}${separator}${renderFlatValue(value, format)}${newline}`)
      .join('');
  if (format === 'dotenv') return lines(content, '=');
  const sections = [...content].map(([name, section]) => {
    if (!isMap(section)) throw cannotHold(format, 'values outside a section');
    return `[${renderSectionName(name)}]${newline}${lines(section, ' = ')}`;
  });
  return sections.join(newline);
}

export function cannotHold(format: Format, what: string): UserError {
  const name = format === 'ini' ? 'An INI' : `A ${format}`;
  return new UserError('format-limit', `${name} file cannot hold ${what}.`, 'Use a YAML or JSON file for it.');
}
