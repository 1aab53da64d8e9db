// YAML to our tree. A quick scanner reads ordinary YAML; the `yaml` package reads the rest, and words the errors.
import { countBefore } from '../lines';
import type { Node, Problem, Span, Syntax } from '../model';
import { parseWithLibrary } from './library';
import { scanYaml } from './scanner';

// eslint-disable-next-line no-control-regex
const REFUSED_CHARACTER = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
// go-yaml ends a line at these too, though it keeps a separator that stands in quotes or in a block.
const LINE_BREAK = /\r(?!\n)|\x85/g;
const SEPARATOR = /[\u2028\u2029]/g;
const ODD = new RegExp([REFUSED_CHARACTER, LINE_BREAK, SEPARATOR].map(({ source }) => source).join('|'));

export function parseYaml(source: string): Syntax {
  if (!ODD.test(source)) return read(source);
  // One character for another keeps all offsets.
  const text = source.replace(LINE_BREAK, '\n');
  const first = read(text);
  const quoted = first.roots.flatMap(quotedSpans);
  const isQuoted = (at: number): boolean => at < (quoted[countBefore(quoted, ({ start }) => start < at) - 1]?.end ?? 0);
  const separated = text.replace(SEPARATOR, (separator, at: number) => (isQuoted(at) ? separator : '\n'));
  const syntax = separated === text ? first : read(separated);
  const refused = text.search(REFUSED_CHARACTER);
  return refused < 0 ? syntax : { ...syntax, problems: [refusedCharacter(refused), ...syntax.problems] };
}

function read(text: string): Syntax {
  let unusualAt = 0;
  return scanYaml(text, (offset) => (unusualAt = offset)) ?? parseWithLibrary(text, unusualAt);
}

/** In file order. */
function quotedSpans(node: Node): Span[] {
  if (node.kind === 'map') return node.entries.flatMap(({ key, value }) => [key, value].flatMap(quotedSpans));
  if (node.kind === 'list') return node.items.flatMap(quotedSpans);
  return node.kind === 'scalar' && node.style !== 'plain' ? [node.span] : [];
}

function refusedCharacter(start: number): Problem {
  const message = 'YAML does not allow the control character here. Remove it, or escape it within double quotes.';
  return { kind: 'syntax', span: { start, end: start + 1 }, message };
}
