// Putting new content in the place of a value. Its anchor and the comments around it stay; its tag goes.
import { UserError } from '../user-error';
import { checkAnchorsSurvive } from './anchors';
import { indentOfLine, layoutOf } from './layout';
import { refuseAmbiguousCr, refuseStrayBreaks } from './line-endings';
import { columnOf, lineEnd, startsLine } from './lines';
import type { Comment, Document, ListNode, MapNode, Node, ScalarNode, Span, TextEdit } from './model';
import { entryOf, nodeAt } from './query';
import {
  cannotHold,
  type Content,
  isFilled,
  renderFlatValue,
  renderJson,
  yamlAfterKey,
  yamlBlock,
  yamlInline,
  yamlLiteralBlock,
} from './render';
import { commentsIn, layoutBefore, propertiesStart } from './source';

type Collection = MapNode | ListNode;

export function replaceNode(
  document: Document,
  parent: Collection,
  step: string | number,
  content: Content,
): TextEdit[] {
  const { text, format } = document;
  const node = nodeAt(parent, step) as Node;
  const key = typeof step === 'string' ? entryOf(parent, step)?.key : undefined;
  if (format === 'dotenv' || format === 'ini') {
    if (node.kind !== 'scalar') throw cannotHold(format, 'a value in the place of a section');
    refuseAmbiguousCr(document, content);
    return [{ span: node.span, text: renderFlatValue(content, format) }];
  }
  if (format !== 'yaml') {
    const spread = isFilled(content) && startsLine(text, (key ?? node).span.start);
    const indent = spread ? indentOfLine(text, node.span.start) : '';
    return [{ span: node.span, text: renderJson(content, indent, spread ? layoutOf(document) : undefined) }];
  }

  if (node.kind === 'map' || node.kind === 'list') checkAnchorsSurvive(document, node.span, node);
  if (key?.span.end === node.span.end) {
    // As in `{a}` or `? a`.
    if (parent.flow) return [{ span: node.span, text: `: ${yamlInline(content, true)}` }];
    throw new UserError('bad-key-path', 'This key has no colon after it.', 'Write it as "key: value" first.');
  }
  if (parent.flow) return [replaceInPlace(document, node, yamlInline(content, true, styleOf(node)))];
  if (node.kind !== 'scalar' || isFilled(content) || (typeof content === 'string' && content.includes('\n')))
    refuseStrayBreaks(document);
  const column = columnOf(text, parent.span.start);
  if (key && (isBlockCollection(node) || isFilled(content)))
    return [replaceAfterKey(document, key, node, content, column)];
  return [replaceInBlock(document, node, content, column)];
}

/** For a change between a block and a line, which reshapes all that follows the colon. */
function replaceAfterKey(document: Document, key: ScalarNode, node: Node, content: Content, column: number): TextEdit {
  const { text } = document;
  const span = { start: text.indexOf(':', key.span.end) + 1, end: lineEnd(text, node.span.end) };
  const gap = { start: span.start, end: node.span.start };
  const trailing = isBlockCollection(node) ? [] : commentsIn(document, { start: node.span.end, end: span.end });
  const comments = withSpacing(text, [...commentsIn(document, gap), ...headerComment(document, node), ...trailing]);
  const anchor = anchorIn(text, gap);
  const body = yamlAfterKey(content, ' '.repeat(column), layoutBefore(document, span.end, column));
  const rest = isFilled(content) || !comments ? comments + body : ` ${yamlInline(content, false)}${comments}`;
  return { span, text: (anchor ? ` ${anchor}` : '') + rest };
}

function replaceInBlock(document: Document, node: Node, content: Content, column: number): TextEdit {
  const { text } = document;
  const header = withSpacing(text, headerComment(document, node));
  // A comment on the last line of a block collection is about its last member.
  const end = isBlockCollection(node) ? lineEnd(text, node.span.end) : node.span.end;
  let block: string | undefined;
  if (!header && (isFilled(content) || (typeof content === 'string' && content.includes('\n')))) {
    const layout = layoutBefore(document, end, column);
    const followsDash = columnOf(text, node.span.start) === column + 2 && text[end] !== '#';
    if (!isFilled(content)) block = yamlLiteralBlock(content, ' '.repeat(column) + layout.step, layout);
    else if (followsDash) block = yamlBlock(content, ' '.repeat(column + 2), layout);
  }
  // Only a block's header may stand at the indentation of its key.
  const indent = node.kind === 'scalar' && columnOf(text, node.span.start) === column ? '  ' : '';
  return replaceInPlace(document, node, indent + (block ?? yamlInline(content, false, styleOf(node)) + header), end);
}

function replaceInPlace({ text }: Document, node: Node, source: string, end = node.span.end): TextEdit {
  const onLine = propertiesStart(text, node.span.start);
  const properties = {
    start: Math.min(onLine, (node.kind === 'scalar' && node.tag?.span.start) || onLine),
    end: node.span.start,
  };
  const tagged = text.slice(properties.start, properties.end).includes('!');
  const start = tagged ? properties.start : node.span.start;
  const anchor = tagged ? anchorIn(text, properties) : undefined;
  const before = start === end && !/[\s[,]/.test(text[start - 1] ?? ' ') ? ' ' : '';
  const after = text[end] === '#' ? ' ' : '';
  return { span: { start, end }, text: before + (anchor ? `${anchor} ` : '') + source + after };
}

/** `span` holds only properties, comments and white space. */
function anchorIn(text: string, { start, end }: Span): string | undefined {
  return /(?<!\S)&\S+/.exec(text.slice(start, end).replace(/(?<!\S)#.*/g, ''))?.[0];
}

function headerComment(document: Document, node: Node): Comment[] {
  const style = styleOf(node);
  if (style !== 'literal' && style !== 'folded') return [];
  return commentsIn(document, { start: node.span.start, end: lineEnd(document.text, node.span.start) });
}

/** The comments, each with the white space and line breaks before it. */
function withSpacing(text: string, comments: readonly Comment[]): string {
  const spaced = comments.map(({ span }) => {
    let start = span.start;
    while (start > 0 && ' \t\r\n'.includes(text.charAt(start - 1))) start--;
    return (start === span.start ? ' ' : '') + text.slice(start, span.end);
  });
  return spaced.join('');
}

function isBlockCollection(node: Node): boolean {
  return (node.kind === 'map' || node.kind === 'list') && !node.flow;
}

function styleOf(node: Node): ScalarNode['style'] | undefined {
  return node.kind === 'scalar' ? node.style : undefined;
}
