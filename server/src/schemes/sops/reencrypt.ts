// From edited plaintext back to the encrypted file. What was not edited keeps its ciphertext, byte for byte.
import {
  addressId,
  applyEdits,
  countBefore,
  type Document,
  entriesOf,
  leavesOf,
  lookup,
  type Path,
  positionsIn,
  reparse,
  type ScalarNode,
  setValue,
  type Span,
  type TextEdit,
  typeOf,
} from '../../document';
import { Plaintext } from '../../keys';
import { UserError } from '../../user-error';
import { isStringMap } from '../manifest';
import { setString } from './change';
import { bindingOf } from './ciphertext';
import { decryptionEdits } from './decrypt';
import { Exposure, refuseUncovering } from './exposure';
import { type SopsFile, sopsFilesIn } from './file';
import { isMetadataKey } from './metadata';
import { type OpenFile, openWith } from './open';
import { pairOff } from './pairing';
import { refuseJoined, refuseUnwritable } from './refusals';
import { outline, restoreBlock, shifter } from './restore-block';
import { describeSelector } from './selector';
import { sign, soleFile, unverified } from './sign';
import { clearValue, type SopsValue, valueOf } from './value';
import { isCommentItem, isPending, type SopsComment, type SopsLeaf } from './walk';

/** A comment of the encrypted file, or a list item that sops made of one. */
interface OldComment {
  readonly path: Path;
  readonly selected: boolean;
  readonly neighbours?: readonly Path[];
  readonly kind: 'clear' | 'encrypted' | 'item';
  readonly source: string;
  /** Its source in the plaintext. */
  readonly shown: string;
  /** What the plaintext has before that in an item's place: `[]`, where the list holds nothing else. */
  readonly lead?: string;
}

/** What to do with a comment of the plaintext, by its index. None leaves it clear. */
type CommentPlan = ReadonlyMap<number, OldComment | 'encrypt'>;

/**
 * The file that decrypts to `edited`, under the same data key and `sops` block; the very same document when nothing
 * changed. It does not check the old MAC.
 */
export function reencrypt(open: OpenFile, edited: Plaintext | string, now: Date): Document {
  const { file, key } = open;
  refuseJoined(file);
  const content = typeof edited === 'string' ? new Plaintext(edited) : edited;
  if (file.document.format === 'binary') {
    if (content.length === 0) throw nothingLeft();
    return setString(open, { root: 0, path: ['data'] }, content, now);
  }

  const shown = decryptionEdits(open);
  const plain = reparse(file.document, applyEdits(file.document.text, shown));
  const sound = open.intact && !file.leaves.some(isPending);
  if (sound && content.text() === plain.text) return file.document;

  const draft = restoreBlock(file, shown, parseEncryptable(file.document, content));
  const kept = keptValues(open, shown, plain, draft);
  const plan = planComments(file, shown, draft);
  const known = new Set(file.comments.map(({ text }) => text));
  const readable = draft.comments.filter(({ text }, index) => !plan.has(index) && !known.has(text));
  refuseUncovering(open, draft, new Set(kept.values()), readable);

  const restored = [...kept].flatMap(([leaf, old]) => restoreValue(draft, leaf, file, old));
  const withValues = soleFile(reparse(draft.document, applyEdits(draft.document.text, restored)));
  if (withValues.comments.length !== draft.comments.length) throw unverified();
  const { result, encrypt } = restoreComments(withValues, plan, key);
  if (sound && encrypt.size === 0 && result.document.text === file.document.text) return file.document;
  const replace = (place: SopsLeaf | SopsComment, signed: SopsFile): SopsValue | undefined =>
    !('scalar' in place) && encrypt.has(countBefore(signed.document.comments, (c) => c.span.start < place.span.start))
      ? valueOf('comment', place.text)
      : undefined;
  return sign(result.document, { key, now, replace });
}

/** Edited plaintext, parsed as `original` was. */
export function parseEdited(original: Document, content: Plaintext): Document {
  const text = content.text();
  if (text === undefined) throw new UserError('syntax', 'The text is not valid UTF-8.', 'Save it as UTF-8.');
  const document = reparse(original, text);
  const [problem] = document.problems;
  if (problem) {
    const line = positionsIn(text)(problem.span.start).line + 1;
    throw new UserError('syntax', `The text cannot be read, at line ${line}.`, problem.message);
  }
  return document;
}

function parseEncryptable(original: Document, content: Plaintext): Document {
  const document = parseEdited(original, content);
  if (!document.roots.some(({ kind }) => kind === 'map') && leavesOf(document).every(({ scalar }) => !scalar.value))
    throw nothingLeft();
  refuseUnwritable(document);
  const reserved = document.roots.flatMap(entriesOf).find(({ key }) => isMetadataKey(document.format, key.value));
  if (!reserved) return document;
  throw new UserError('metadata', `${reserved.key.value} is where sops keeps its metadata.`, 'Choose another key.');
}

function nothingLeft(): UserError {
  return new UserError('nothing-to-encrypt', 'Nothing is left to encrypt.', 'Give it content, or delete the file.');
}

/** For each value of the draft that is as it was, under the same keys, the old leaf that holds its ciphertext. */
function keptValues(
  { file, values }: OpenFile,
  shown: readonly TextEdit[],
  plain: Document,
  draft: SopsFile,
): Map<SopsLeaf, SopsLeaf> {
  const { format, roots } = draft.document;
  const olds = file.leaves.filter(
    (leaf) => leaf.selected && leaf.state === 'encrypted' && !leaf.alias && !isCommentItem(leaf) && values.has(leaf),
  );
  const news = draft.leaves.filter((leaf) => leaf.selected && leaf.state !== 'empty' && !leaf.alias);
  const written = leavesOf(plain).filter(({ alias }) => !alias);
  const toPlain = shifter(shown, 'start');
  const twins = new Map(
    olds.map((old) => {
      const start = toPlain(old.scalar.span.start);
      return [old, written[countBefore(written, ({ scalar }) => scalar.span.start < start)]];
    }),
  );

  const asWritten = (path: Path, scalar: ScalarNode | undefined): string =>
    JSON.stringify([bindingOf(path), scalar && typeOf(scalar, format).type, scalar?.value]);
  const asStored = (path: Path, value: SopsValue | undefined): string =>
    JSON.stringify([bindingOf(path), value?.type, value?.plaintext.bytes().toString('base64')]);
  const stored = ({ root, path, scalar }: SopsLeaf): SopsValue | undefined =>
    isStringMap(roots[root], path.slice(0, -1)) && !scalar.tag
      ? valueOf('str', scalar.value)
      : clearValue(scalar, format);
  return pairOff(
    olds,
    news,
    [
      {
        old: (leaf) => asWritten(leaf.path, twins.get(leaf)?.scalar),
        new: (leaf) => asWritten(leaf.path, leaf.scalar),
      },
      { old: (leaf) => asStored(leaf.path, values.get(leaf)), new: (leaf) => asStored(leaf.path, stored(leaf)) },
    ],
    { old: (leaf) => addressId(twins.get(leaf) ?? leaf), new: addressId },
  );
}

function restoreValue({ document }: SopsFile, leaf: SopsLeaf, file: SopsFile, { scalar }: SopsLeaf): TextEdit[] {
  const source = sourceOf(file.document, scalar.span);
  const parent = lookup(document, { root: leaf.root, path: leaf.path.slice(0, -1) });
  const inBrackets = (parent?.kind === 'map' || parent?.kind === 'list') && parent.flow;
  const fits = !source.includes('\n') && !(inBrackets && scalar.style === 'plain');
  return setValue(document, leaf, fits ? { literal: source } : scalar.value);
}

function oldComments({ document, comments, leaves }: SopsFile, shown: readonly TextEdit[]): OldComment[] {
  const edits = new Map(shown.map((edit) => [edit.span.end, edit]));
  const ordinary = comments.map((comment) => {
    const source = sourceOf(document, comment.span);
    const edit = comment.ciphertext && edits.get(comment.span.end);
    return { ...comment, kind: edit ? 'encrypted' : 'clear', source, shown: edit?.text ?? source } as const;
  });
  const items = leaves.filter(isCommentItem).flatMap(({ path, scalar }) => {
    const edit = edits.get(scalar.span.end);
    if (!edit) return [];
    const { span, text } = edit;
    const lead = text.slice(0, text.indexOf('#'));
    const source = sourceOf(document, span);
    return { path, span, selected: true, kind: 'item', source, lead, shown: text.slice(lead.length) } as const;
  });
  return [...ordinary, ...items].sort((a, b) => a.span.start - b.span.start);
}

function planComments(file: SopsFile, shown: readonly TextEdit[], draft: SopsFile): CommentPlan {
  const olds = oldComments(file, shown);
  const source = ({ span }: SopsComment): string => sourceOf(draft.document, span);
  const standing = ({ path, selected }: OldComment | SopsComment): string => `${selected} ${bindingOf(path)}`;
  const place = ({ path, neighbours }: OldComment | SopsComment): string => JSON.stringify([path, neighbours]);
  const pairs = pairOff(
    olds,
    draft.comments,
    [
      { old: (old) => standing(old) + old.shown, new: (comment) => standing(comment) + source(comment) },
      { old: (old) => old.shown, new: source },
    ],
    { old: place, new: place },
  );
  // sops may have encrypted a comment that we would place outside the selector. Its successor is as secret.
  const paired = new Set(pairs.values());
  const vacated = new Set(olds.filter((old) => old.kind === 'encrypted' && !paired.has(old)).map(place));

  const plan = new Map<number, OldComment | 'encrypt'>();
  draft.comments.forEach((comment, index) => {
    const old = pairs.get(comment);
    if (old && (standing(old) === standing(comment) || old.kind === 'item')) {
      if (old.kind !== 'clear') plan.set(index, old);
    } else if (comment.selected || (!old && vacated.has(place(comment)))) {
      if (comment.text !== '' && !comment.ciphertext) plan.set(index, 'encrypt');
    } else if (old && old.kind !== 'clear') {
      throw uncoveredComment(draft, comment);
    }
  });
  return plan;
}

/** The result, and the indexes in its document of the comments that are still to be encrypted. */
function restoreComments(
  draft: SopsFile,
  plan: CommentPlan,
  key: Plaintext,
): { result: SopsFile; encrypt: Set<number> } {
  const { document } = draft;
  const planned = [...plan].map(([index, step]) => ({ comment: draft.comments[index] as SopsComment, step }));
  const attempt = (withItems: boolean): ReturnType<typeof restoreComments> | undefined => {
    const keeps = (step: OldComment | 'encrypt'): step is OldComment =>
      step !== 'encrypt' && (withItems || step.kind !== 'item');
    const edits = planned.flatMap(({ comment: { span }, step }) => {
      if (!keeps(step)) return [];
      const lead = step.lead && document.text.endsWith(step.lead, span.start) ? step.lead.length : 0;
      return { span: { start: span.start - lead, end: span.end }, text: step.source };
    });
    const edited = reparse(document, applyEdits(document.text, edits));
    const [result] = edited.problems.length === 0 ? sopsFilesIn(edited) : [];
    if (!result || outline(result.leaves) !== outline(draft.leaves)) return undefined;
    if (openWith(result, key).damaged.some(isCommentItem)) return undefined;
    const shift = shifter(edits, 'start');
    const starts = planned.flatMap(({ comment, step }) => (keeps(step) ? [] : shift(comment.span.start)));
    const indexes = starts.map((start) => countBefore(edited.comments, ({ span }) => span.start < start));
    return { result, encrypt: new Set(indexes) };
  };
  // An item fits back only while its comment still stands where an item of that list can.
  const restored = attempt(true) ?? attempt(false);
  if (!restored) throw unverified();
  return restored;
}

function uncoveredComment({ metadata }: SopsFile, comment: SopsComment): UserError {
  return new Exposure(
    `An encrypted comment would be readable in its new place, which ${describeSelector(metadata.selector)} does not cover.`,
    'Move it back among the encrypted values, or delete it.',
    comment,
  );
}

function sourceOf({ text }: Document, { start, end }: Span): string {
  return text.slice(start, end);
}
