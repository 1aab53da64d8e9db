import { groupBy, remember } from '../../collections';
import { type Document, formatPath, leavesOf, parse } from '../../document';
import { basename, dirname } from '../../paths';
import type { Repository } from '../../repository';
import { isCommentItem, mentionsSops, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { evidenceInWholeFile, hasKeysAndValues, readableValuesIn } from './readable-values';
import { CHANGE_THEM, firstLineOf } from './judgement';

const EDITORS_COPY = /^\.decrypted~/;
const NAMED_DECRYPTED = /^\.decrypted~|[._-](dec|decrypted|plain|plaintext|clear|unencrypted)(?=\.|$)/gi;
const OTHER_MARKS = /[._-](sops|enc|encrypted|bak|orig|old|tmp|copy)(?=\.|$)|~$/gi;

export const rule: Rule = {
  id: 'decrypted-copy',
  severity: 'error',
  readsBrokenFiles: true,
  mayLeak: ({ path, repository }) => EDITORS_COPY.test(basename(path)) || namesakesOf(repository, path).length > 0,
  reach: namesakesOf,
  summary: 'A decrypted copy lies beside an encrypted file.',
  doc: `helm-secrets leaves \`NAME.dec\`, an editor plugin leaves \`.decrypted~NAME\`, and \`sops decrypt db.sops.yaml > db.yaml\` leaves a file that looks like any other. Delete the copy, or have git ignore it.

A file whose name does not say that it is decrypted counts only if it has all the encrypted file's keys, and a value as long as the encrypted one. So \`values.yaml\` may lie beside \`values.sops.yaml\`.`,
  *check({ document, repository, source }) {
    const { path, text } = document;
    if (source === 'built' || mentionsSops(text) || repository.isTemplate(path, text)) return;
    const encrypted = namesakesOf(repository, path).flatMap(
      (other) => repository.files.document(other, mentionsSops) ?? [],
    );
    const original = encrypted.find((one) => isCopy(document, one));
    if (!original && !(EDITORS_COPY.test(basename(path)) && text.trim() !== '')) return;
    const of = original ? basename(original.path) : 'an encrypted file';
    const message = `This is a decrypted copy of ${of}. Delete it or have git ignore it, ${CHANGE_THEM}.`;
    yield { span: firstLineOf(text), message, concealed: true };
  },
};

const namesakes = new WeakMap<ReadonlySet<string>, Map<string, string[]>>();

/** The other files of its folder whose names differ only in marks such as `.sops` and `.dec`. */
function namesakesOf({ files }: Repository, path: string): string[] {
  const bare = (file: string): string =>
    `${dirname(file)}/${basename(file).replace(NAMED_DECRYPTED, '').replace(OTHER_MARKS, '')}`;
  const byBareName = remember(namesakes, files.paths(), () => groupBy([...files.paths()], bare));
  return byBareName.get(bare(path))?.filter((other) => other !== path) ?? [];
}

function isCopy({ path, text, encoding }: Document, original: Document): boolean {
  const copy = parse(path, text, { format: original.format, encoding });
  const secrets = sopsFilesIn(original).flatMap(({ leaves }) =>
    leaves.filter((leaf) => leaf.ciphertext && !isCommentItem(leaf)),
  );
  const isNamedSo = basename(path).search(NAMED_DECRYPTED) >= 0;
  if (secrets.length === 0) return false;
  if (!hasKeysAndValues(copy))
    return isNamedSo
      ? evidenceInWholeFile(copy) !== undefined
      : secrets[0]?.ciphertext?.data.length === Buffer.byteLength(text);
  // SOPS's ciphertext is as long as its plaintext.
  const lengths = new Map(secrets.map((leaf) => [formatPath(leaf.path), leaf.ciphertext?.data.length]));
  const values = readableValuesIn(copy);
  if (isNamedSo) return values.length > 0;
  const own = new Set(leavesOf(copy).map((leaf) => formatPath(leaf.path)));
  return (
    [...lengths.keys()].every((key) => own.has(key) || /\[\d+\]/.test(key)) &&
    values.some((leaf) => lengths.get(formatPath(leaf.path)) === Buffer.byteLength(leaf.scalar.value))
  );
}
