// An open file as plaintext: in its own layout, or converted to another format.
import {
  addressId,
  applyEdits,
  type Content,
  type Document,
  type Format,
  formatPath,
  isNull,
  itemsOf,
  lineEnding,
  lookup,
  type Node,
  type Path,
  renderFile,
  setValue,
  type TextEdit,
  yamlInline,
} from '../../document';
import { Plaintext } from '../../keys';
import { UserError } from '../../user-error';
import { isMetadataKey } from './metadata';
import { removeBlock } from './metadata-edit';
import { decryptComment, type OpenFile } from './open';
import { contentOf, type SopsValue } from './value';
import { isCommentItem, type SopsLeaf } from './walk';

/** Edits that turn the file into its plaintext. A value that does not open stays as it is. */
export function decryptionEdits({ file, values, key }: OpenFile): TextEdit[] {
  const { document } = file;
  const leafEdits = file.leaves.flatMap((leaf) => {
    const value = values.get(leaf);
    if (!value || !leaf.selected || leaf.state !== 'encrypted' || leaf.alias) return [];
    if (!isCommentItem(leaf)) return contentEdits(document, leaf, requireContent(leaf, value, document.format));
    const dash = /- +$/.exec(document.text.slice(Math.max(0, leaf.scalar.span.start - 20), leaf.scalar.span.start));
    const span = { start: leaf.scalar.span.start - (dash?.[0].length ?? 0), end: leaf.scalar.span.end };
    const empty = opensEmptyList(document, leaf) ? '  [] ' : '';
    return dash ? [{ span, text: empty + commentSource(document, value) }] : [];
  });
  const commentEdits = file.comments.flatMap((comment) => {
    const value = decryptComment(comment, key);
    return value ? [{ span: comment.span, text: commentSource(document, value) }] : [];
  });
  return [...leafEdits, ...commentEdits, ...file.blocks.flatMap((block) => removeBlock(document, block))];
}

/** Ciphertext without quotes cannot be in a flow collection, so one line of text simply takes its place. */
function contentEdits(document: Document, leaf: SopsLeaf, content: Content): TextEdit[] {
  const { span, style, tag } = leaf.scalar;
  const isBare = document.format === 'yaml' && style === 'plain' && !tag;
  if (!isBare || typeof content !== 'string' || content.includes('\n')) return setValue(document, leaf, content);
  return [{ span, text: yamlInline(content, false, style) }];
}

/** True for the first item of a list of nothing but comments, which would otherwise be read back as null. */
function opensEmptyList(document: Document, { root, path }: SopsLeaf): boolean {
  const isComment = (item: Node): boolean => item.kind === 'scalar' && item.value.endsWith(',type:comment]');
  return path.at(-1) === 0 && itemsOf(lookup(document, { root, path: path.slice(0, -1) })).every(isComment);
}

/** The plaintext of all the parts of one document. */
export function decryptDocument(document: Document, parts: readonly OpenFile[], format = document.format): Plaintext {
  const [first] = parts;
  if (format === 'binary') {
    const data = first?.file.leaves.find(({ path }) => path.length === 1 && path[0] === 'data');
    const value = data && first?.values.get(data);
    if (value) return value.plaintext;
    throw new UserError(
      'format-limit',
      'Only a file with a single "data" value has a binary form.',
      'Choose another type.',
    );
  }
  if (format === document.format) return new Plaintext(applyEdits(document.text, parts.flatMap(decryptionEdits)));
  const roots = parts.flatMap((part) => plainContent(part, format));
  if (roots.length > 1 && format !== 'yaml' && format !== 'json') {
    throw new UserError('format-limit', `A ${format} file cannot hold several documents.`, 'Use yaml or json.');
  }
  return new Plaintext(roots.map((root) => renderFile(root, format)).join(format === 'yaml' ? '---\n' : ''));
}

/** Each document's values, without comments or layout. */
function plainContent({ file, values }: OpenFile, format: Format): Content[] {
  const leaves = new Map(file.leaves.map((leaf) => [addressId(leaf), leaf]));
  const convert = (node: Node, root: number, path: Path): Content[] => {
    if (node.kind === 'alias') return convert(node.target, root, path);
    if (node.kind === 'list') return [node.items.flatMap((item, index) => convert(item, root, [...path, index]))];
    if (node.kind === 'map') {
      const own = node.entries.filter(({ key }) => path.length > 0 || !isMetadataKey(file.document.format, key.value));
      const pairs = own.flatMap(({ key, value }) =>
        convert(value, root, [...path, key.value]).map((one) => [key.value, one] as const),
      );
      return [new Map(pairs)];
    }
    const leaf = leaves.get(addressId({ root, path }));
    const value = leaf && values.get(leaf);
    if (!leaf || isCommentItem(leaf)) return [];
    if (isNull(node)) return [{ literal: format === 'yaml' || format === 'json' ? 'null' : '' }];
    return [value ? requireContent(leaf, value, format) : node.value];
  };
  return file.roots.flatMap((root) => convert(file.document.roots[root] as Node, root, []));
}

function requireContent(leaf: SopsLeaf, value: SopsValue, format: Format): Content {
  const content = contentOf(value, format);
  if (content !== undefined) return content;
  const hint = 'Read it with `keyloupe get`, or use --output-type yaml.';
  throw new UserError('format-limit', `${formatPath(leaf.path)} cannot be written as ${format}.`, hint);
}

function commentSource({ format, text }: Document, { plaintext }: SopsValue): string {
  const lines = plaintext
    .bytes()
    .toString()
    .split(/\r?\n|\r/);
  // Each line keeps a marker, so that a comment can never turn into content.
  const marked = lines.map((line, at) => {
    if (format !== 'ini') return `#${line}`;
    return at > 0 && /^\s*([#;]|$)/.test(line) ? line : `; ${line}`;
  });
  return marked.join(lineEnding(text));
}
