// JSON to our tree. `JSON.parse` would reorder integer-like keys and round numbers, and the SOPS MAC covers both.
import { type Node as JsonNode, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { checkDepth } from './limits';
import type { Entry, Node, Problem, Syntax } from './model';

export function parseJson(text: string): Syntax {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true, allowEmptyContent: true });
  const problems = errors.map(({ error, offset, length }): Problem => {
    const reason = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const span = { start: offset, end: offset + length };
    return { kind: 'syntax', span, message: `This is not valid JSON: ${reason.toLowerCase()}.` };
  });
  return { roots: tree ? [convert(tree, text, 0)] : [], comments: [], problems };
}

function convert(node: JsonNode, text: string, depth: number): Node {
  checkDepth(depth);
  const span = { start: node.offset, end: node.offset + node.length };
  const children = (parent: JsonNode): Node[] => (parent.children ?? []).map((one) => convert(one, text, depth + 1));
  switch (node.type) {
    case 'object': {
      const entries = (node.children ?? []).flatMap((property): Entry[] => {
        const [key, value] = children(property);
        return key?.kind === 'scalar' && value ? [{ key, value }] : [];
      });
      return { kind: 'map', span, flow: true, entries };
    }
    case 'array':
      return { kind: 'list', span, flow: true, items: children(node) };
    case 'string':
      return { kind: 'scalar', span, value: node.value as string, style: 'double' };
    default:
      return { kind: 'scalar', span, value: text.slice(span.start, span.end), style: 'plain' };
  }
}
