// Telling the findings that a change brings from those that were there before it.
import { createHash } from 'node:crypto';
import { type SecretIndex, secretIndexOf } from '../analysis/references';
import { remember } from '../collections';
import { ByDocument, countBefore, type Document, leavesOf, lineEnd, rootAt } from '../document';
import type { Host } from '../host/host';
import { objectOf } from '../kubernetes';
import { relative } from '../paths';
import { requireGit, requireRevision } from '../repository/revisions';
import { type Finding, RULES } from '../rules';
import { UserError } from '../user-error';
import { Workspace } from '../workspace/workspace';
import { type Checked, checkFile, type CheckOptions } from './check';
import { readRevision } from './git/revision';

export interface Baseline {
  /** What made and used each Secret then. */
  readonly earlier: (() => SecretIndex) | undefined;
  /** Leaves only the findings that the commit did not have. */
  readonly onlyNew: (checked: Checked) => Promise<Checked>;
}

/**
 * `disk` is the real one, where `workspace` may show git's index. From now on, the rules that compare a file with its
 * committed version compare it with `revision`.
 */
export async function baselineAt(
  workspace: Workspace,
  disk: Host,
  paths: readonly string[],
  revision: string,
  { keys, source }: CheckOptions,
): Promise<Baseline> {
  const [repository, ...others] = new Set(
    paths.map((path) => (workspace.isFolder(path) ? workspace.repositoryAt(path) : workspace.repositoryOf(path))),
  );
  if (!repository || others.length > 0)
    throw new UserError('usage', 'These paths lie in several repositories.', 'Check each in a run of its own.');
  const { root, head } = repository;
  await requireGit(disk, root);
  const id = await requireRevision(disk, root, revision);
  const { host, changed } = await readRevision(disk, root, id);
  const earlier = new Workspace(host, { folders: workspace.folders });
  head.revision = earlier.repositoryAt(root).head.revision = id;

  const marksIn = async (path: string): Promise<string[]> => {
    const checked = await checkFile(earlier, path, { keys, source });
    return checked?.findings.map((finding) => markOf(checked.document, finding)) ?? [];
  };
  // A file that was moved takes its old findings along.
  let orphaned: Promise<string[]> | undefined;
  const marksOfRemoved = async (): Promise<string[]> =>
    (await Promise.all(changed.filter((path) => !workspace.host.stat(path)).map(marksIn))).flat();

  const onlyNew = async (checked: Checked): Promise<Checked> => {
    const { document, findings } = checked;
    if (findings.length === 0) return checked;
    const old = await (host.stat(document.path) ? marksIn(document.path) : (orphaned ??= marksOfRemoved()));
    const isNew = (finding: Finding): boolean => {
      const at = old.indexOf(markOf(document, finding));
      if (at >= 0) old.splice(at, 1);
      return at < 0;
    };
    return { ...checked, findings: findings.filter(isNew) };
  };
  return { onlyNew, earlier: () => secretIndexOf(earlier.repositoryAt(root)) };
}

/** For each finding, an id that stays the same from one run to the next for as long as its cause does. */
export function fingerprintsOf(workspace: Workspace, { document, findings }: Checked): string[] {
  const file = relative(workspace.repositoryOf(document.path).root, document.path);
  const counts = new Map<string, number>();
  return findings.map((finding) => {
    const subject = subjectOf(document, finding);
    const count = (counts.get(subject) ?? 0) + 1;
    counts.set(subject, count);
    return `${createHash('sha256').update(`${file}\0${subject}`).digest('hex').slice(0, 32)}:${count}`;
  });
}

const leaves = new ByDocument<ReturnType<typeof leavesOf>>();

/** What a finding is about, by names alone: it holds no value, and stays the same when lines move. */
function subjectOf(document: Document, { rule, span }: Finding): string {
  const root = rootAt(document, span.start);
  const object = objectOf(document.roots[root]);
  const written = remember(leaves, document, () => leavesOf(document).filter(({ alias }) => !alias));
  const leaf = written[countBefore(written, ({ scalar }) => scalar.span.end < span.start)];
  const names = [object?.kind, object?.namespace, object?.name, ...(leaf?.path ?? [])];
  return JSON.stringify([rule, ...names.filter((name) => typeof name === 'string').map(withoutCiphertext)]);
}

/** Another password in the same place is another leak, so this holds the marked text. Compare it, and never show it. */
function markOf(document: Document, finding: Finding): string {
  const { text } = document;
  const { start, end } = finding.span;
  // A leak may have several lines, or be base64 as long as a ciphertext.
  const isLeak = RULES.some(({ id, mayLeak }) => id === finding.rule && mayLeak);
  const marked = isLeak
    ? text.slice(start, end)
    : withoutCiphertext(text.slice(start, Math.min(end, lineEnd(text, start))));
  return JSON.stringify([subjectOf(document, finding), finding.severity, finding.about, marked]);
}

/** A rekey changes every ciphertext, and no finding. */
function withoutCiphertext(text: string): string {
  return text.replace(/ENC\[[^\]]*\]|[A-Za-z0-9+/]{340,}=*/g, '');
}
