import { remember } from '../../collections';
import type { Document } from '../../document';
import type { Recipient } from '../../keys';
import { isInside } from '../../paths';
import { currentConfigs } from '../../protection/configured';
import { type Past, pastsOf } from '../../protection/past';
import type { Exposure, Job, NewPublicKey, RekeyOptions } from '../../protection/rekey';
import { holdsSignedCiphertext, SCHEMES, wholeFileOf } from '../../protection/schemes';
import type { Repository } from '../../repository';
import type { Configs } from '../../repository/configs';
import { UserError } from '../../user-error';
import { listOf } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { filesOutOfReach } from '../out-of-reach';
import { encryptedFiles } from './encrypted-files';
import type { Leftover, Plan } from './model';
import { leftInManifests } from './nested-leavers';
import { publicKeyJob, seemsMoved } from './public-keys';
import { leftoverOf } from './run';
import { filesLeftOut } from './sparse';

const FILES_AT_ONCE = 150;
const LEFT_OUT = 'It lies outside the sparse checkout. Add its folder with `git sparse-checkout add`, and rekey again.';
const OUT_OF_REACH =
  'It holds ciphertext inside a patch or another object, which may be for the old key. Give that a file of its own, and rekey again.';

/** Prompts for nothing and connects nowhere. A file that cannot be planned is a leftover, and stops no other. */
export async function planRekey(workspace: Workspace, paths: readonly string[], options: RekeyOptions): Promise<Plan> {
  const moves = SCHEMES.flatMap(({ eachValue }) => {
    const key = eachValue?.newPublicKey(workspace, options);
    return eachValue && key ? { eachValue, key } : [];
  });
  const publicKeys = moves.map(({ key }) => key);
  const configs = new Map<Repository, Configs>();
  const covered = new Map<NewPublicKey, string[]>(publicKeys.map((key) => [key, []]));
  const jobs: Job[] = [];
  const leftovers: Leftover[] = [];
  const exposures: Exposure[] = [];
  const unruled: Document[] = [];
  const presumed: string[] = [];
  const leavers: Recipient[] = [];
  let current = 0;

  const considerPublicKeys = async (document: Document): Promise<void> => {
    const { path, problems, text } = document;
    const targets = publicKeys.filter((key) => (problems.length > 0 ? key.kinds.test(text) : key.appliesTo(document)));
    if (targets.length === 0) return;
    for (const key of targets) covered.get(key)?.push(path);
    if (problems.length > 0) throw unreadable(document);
    if (await seemsMoved(workspace, document, targets)) presumed.push(path);
    else jobs.push(publicKeyJob(workspace, document, targets));
  };
  const consider = async (document: Document, past: Past | undefined): Promise<void> => {
    const { path, problems, text } = document;
    if (problems.length > 0 && (text === '' || holdsSignedCiphertext(text))) throw unreadable(document);
    const own = remember(configs, workspace.repositoryOf(path), () => currentConfigs(workspace, path));
    const context = { ...options, configs: own, past };
    const plan = await wholeFileOf(workspace, document)?.planRekey(workspace, document, context);
    if (!plan) return considerPublicKeys(document);
    const { job, exposure, removed } = plan;
    if (plan.unruled) unruled.push(document);
    leavers.push(...removed);
    if (job) jobs.push(job);
    else if (!plan.unruled) current++;
    if (exposure) exposures.push(exposure);
  };

  const leftOut = await filesLeftOut(workspace, paths);
  const documents = leftOut.documents.filter(
    ({ path }) => ![...leftOut.unknown].some((folder) => isInside(folder, path)),
  );
  const absent = new Set(documents.map(({ path }) => path));
  for await (const document of encryptedFiles(workspace, paths)) documents.push(document);
  for (let at = 0; at < documents.length; at += FILES_AT_ONCE) {
    const some = documents.slice(at, at + FILES_AT_ONCE);
    const pasts = await pastsOf(
      workspace,
      some.filter(({ text }) => holdsSignedCiphertext(text)),
    );
    for (const document of some) {
      const { path } = document;
      await consider(document, pasts.get(path)).catch((error: unknown) => leftovers.push(leftoverOf(path, error)));
    }
  }
  for (const { eachValue, key } of moves) {
    const unread = await filesOutOfReach(workspace, paths, [eachValue]);
    if (!covered.get(key)?.length && unread.length + leftOut.unknown.size === 0) throw nothingFor(key);
    const listed = new Set(leftovers.map(({ path }) => path));
    leftovers.push(...unread.flatMap((path) => (listed.has(path) ? [] : { path, reason: OUT_OF_REACH })));
  }

  const outOfReach = [...jobs.map(({ path }) => path).filter((path) => absent.has(path)), ...leftOut.unknown];
  leftovers.push(
    ...outOfReach.map((path) => ({ path, reason: LEFT_OUT })),
    ...unruled.flatMap((document) => stillOpenToLeavers(workspace, document, leavers)),
    ...(await leftInManifests(workspace, paths, leavers)),
  );
  return {
    jobs: jobs.filter(({ path }) => !absent.has(path)),
    leftovers,
    exposures,
    current,
    presumed,
    unruled: unruled.map(({ path }) => path),
    covered,
  };
}

function nothingFor({ file }: NewPublicKey): UserError {
  return new UserError('usage', `Nothing here is encrypted for a key such as ${file}.`, 'Check the folder.');
}

function unreadable({ text, problems }: Document): UserError {
  return /^<{7} /m.test(text)
    ? new UserError('merge-conflict', 'It holds a merge conflict.', 'Resolve it first.')
    : new UserError('unreadable', 'It cannot be read.', problems[0]?.message ?? '');
}

function stillOpenToLeavers(workspace: Workspace, document: Document, leavers: readonly Recipient[]): Leftover[] {
  const { path } = document;
  const held = wholeFileOf(workspace, document)?.recipientsAmong(document, leavers) ?? [];
  const names = held.map((recipient) => workspace.repositoryOf(path).config(path).labelOf(recipient));
  const reason = `${listOf(names)}, removed elsewhere, can still open it. Give it a rule in .sops.yaml.`;
  return held.length > 0 ? [{ path, reason }] : [];
}
