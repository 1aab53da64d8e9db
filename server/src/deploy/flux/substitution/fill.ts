// Flux writes each object out as YAML, substitutes in that text, and reads it back. So what becomes of a value depends
// on how it is quoted there, and not at all on how its file quotes it.
import { isLegacyBoolean, type Node, nodeAt, parse, typePlain } from '../../../document';
import { evaluate, type Lookup } from './evaluate';
import { parseTemplate } from './parse';

export type Filled =
  /** `meant` is the text that a shell would give. */
  | { readonly outcome: 'value'; readonly node: Node; readonly meant: string }
  /** A form that Flux cannot parse, or a result that is no YAML. Each fails the Kustomization. */
  | { readonly outcome: 'invalid' | 'broken' | 'unknown' };

const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_PLAIN = /^([#,[\]{}&*!|>'"%@` ]|[-?:]( |$)|---|\.\.\.)|:( |$)| #| $/;
const ORDINARY = /^[\w./][\w./@+=:-]*(?<!:)$/;

export function mayBeSubstituted(text: string): boolean {
  return text.includes('${') || text.includes('$$');
}

export function fill(text: string, lookup: Lookup, inList = false): Filled {
  const own = parseTemplate(text);
  if (own.invalid.length > 0) return { outcome: 'invalid' };
  const meant = evaluate(own.parts, lookup);
  if (meant === undefined) return { outcome: 'unknown' };
  const written = asYaml(text);
  const result = written === text ? meant : evaluate(parseTemplate(written).parts, lookup);
  if (result === undefined) return { outcome: 'unknown' };
  // Nearly every value is one of these, and parsing costs many times as much.
  if (ORDINARY.test(result))
    return { outcome: 'value', meant, node: { kind: 'scalar', style: 'plain', value: result, span: NOWHERE } };
  const { roots, problems } = parse('built.yaml', `${inList ? '-' : 'k:'} ${result}\n`);
  const node = problems.length === 0 ? nodeAt(roots[0], inList ? 0 : 'k') : undefined;
  return node ? { outcome: 'value', node, meant } : { outcome: 'broken' };
}

/** For a text of which some variables are not known: those stay as they are written. */
export function fillInPart(text: string, lookup: Lookup): string {
  const texts = parseTemplate(text).parts.map((part) =>
    typeof part === 'string' ? part : (evaluate([part], lookup) ?? text.slice(part.span.start, part.span.end)),
  );
  return texts.join('');
}

const NOWHERE = { start: 0, end: 0 };

/** As go-yaml writes a string. */
function asYaml(text: string): string {
  if (UNPRINTABLE.test(text) || (text.includes('\n') && / (\n|$)/.test(text))) return JSON.stringify(text);
  if (text.includes('\n')) {
    const chomping = !text.endsWith('\n') ? '-' : text.endsWith('\n\n') ? '+' : '';
    const lines = text.replace(/\n$/, '').replace(/^(?=.)/gm, '  ');
    return `|${/^[ \n]/.test(text) ? '2' : ''}${chomping}\n${lines}`;
  }
  if (typePlain(text).type !== 'str' || isLegacyBoolean(text)) return JSON.stringify(text);
  return NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}
