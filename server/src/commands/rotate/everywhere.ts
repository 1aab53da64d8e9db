// Changing a value together with all its copies.
import type { Advice } from '../../advice';
import { groupBy } from '../../collections';
import { type Document, formatPath, reparse } from '../../document';
import type { Plaintext } from '../../keys';
import { decodeIfBase64 } from '../../protection/base64';
import { refuseForeignFlags } from '../../protection/flags';
import { type KeyReference, locate } from '../../protection/locate';
import { ownerOf } from '../../protection/schemes';
import { changeBetween, changedText, type FileChange } from '../../repository';
import { UserError } from '../../user-error';
import { choose, countOf, type Outcome, type WriteOptions } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { meantValue } from '../given-value';
import { openValues } from '../open-values';
import { allValues, describePlace, isAt, type Place } from './copies';
import { type Anchor, journalChange, leftByKilledRun } from './journal';
import { leftBehind } from './left-behind';

export interface RotateOptions extends WriteOptions {
  readonly cert?: string;
  /** The new value is random, so no later run can give it again. */
  readonly generate?: unknown;
}

export interface Rotation extends Outcome {
  /** False when a copy could not be written, or a file that may hold one could not be opened. */
  readonly isComplete: boolean;
}

/** `show` gets the plan where `yes` leaves no question to show it. All of the copies change, or none. */
export async function setEverywhere(
  workspace: Workspace,
  path: string,
  reference: KeyReference,
  read: (name: string) => Promise<Plaintext>,
  options: RotateOptions,
  show: (plan: string) => void = () => undefined,
): Promise<Rotation> {
  const { root } = workspace.repositoryOf(path);
  const document = workspace.document(path);
  const address = locate(workspace, document, reference);
  const own = await placeAt(workspace, { document, address });
  const given = await meantValue(
    workspace,
    { ...own, scheme: own.scheme.id },
    await read(formatPath(address.path)),
    options,
  );
  const value = (options.raw && decodeIfBase64(document, address, given)) || given;
  const old = value.equals(own.plaintext) ? ((await committedValue(workspace, own)) ?? value) : own.plaintext;

  const search = await allValues(workspace, root, workspace.keyring.interactive);
  const others = search.places.filter((one) => !isAt(one, path, own.address));
  const unfinished = leftByKilledRun(workspace, own, others);
  const copies = others.filter((one) => (old.length > 0 && one.plaintext.equals(old)) || unfinished.includes(one));
  const targets = [own, ...copies].filter(({ plaintext }) => !plaintext.equals(value));
  const files = new Set(targets.map((one) => one.document.path));
  refuseUnusedFlags(own, targets, options);

  const { warnings, isComplete } = await leftBehind(workspace, root, { ...search, places: others }, old, value);
  if (targets.length === 0) return { changes: [], notes: ['It has that value already.', ...warnings], isComplete };

  const amount = `${countOf(targets.length, 'value')} in ${countOf(files.size, 'file')}`;
  const plan = [`This changes ${amount}:`, ...targets.map((one) => `  ${describePlace(root, one)}`)].join('\n');
  const question = {
    message: [plan, ...warnings].join('\n'),
    unattended: 'Nothing was changed. Pass --yes to go ahead.',
  };
  if (options.yes) show(plan);
  else await choose(workspace, question, ['Change All']);
  const { changes, notes } = await changeAll(workspace, own, targets, value, options);
  return { changes, notes: [...notes, `Changed ${amount}.`, ...warnings], isComplete };
}

async function placeAt(workspace: Workspace, { document, address }: Anchor): Promise<Place> {
  const keys = workspace.keyring.interactive;
  // For its account of why a value does not open.
  await ownerOf(workspace, document, address.root).get(workspace, document, address, { keys });
  const { values } = await openValues(workspace, document, keys);
  const place = values.map((one) => ({ ...one, document })).find((one) => isAt(one, document.path, address));
  if (place) return place;
  throw new UserError('not-encrypted', `${formatPath(address.path)} is not an encrypted value.`, 'Name one that is.');
}

/** A value that is set again, now everywhere, has its old one in the last commit. */
async function committedValue(workspace: Workspace, { document, address }: Place): Promise<Plaintext | undefined> {
  const committed = await workspace.repositoryOf(document.path).head.versionOf(document);
  if (!committed || committed.problems.length > 0) return undefined;
  const { values } = await openValues(workspace, committed, workspace.keyring.interactive);
  return values.find((one) => isAt({ ...one, document: committed }, committed.path, address))?.plaintext;
}

/** The file that the user named comes last: until it is written, a repeated run still knows the old value. */
async function changeAll(
  workspace: Workspace,
  own: Place,
  targets: readonly Place[],
  value: Plaintext,
  options: RotateOptions,
): Promise<{ changes: FileChange[]; notes: Advice[] }> {
  const settings = new Map<string, FileChange>();
  const changes: FileChange[] = [];
  const written: Anchor[] = [];
  const notes = new Set<Advice>();
  for (const [path, places] of [...groupBy(targets, ({ document }) => document.path)].reverse()) {
    const before = places[0].document;
    let document: Document = before;
    for (const place of places) {
      const outcome = await place.scheme.set(
        workspace,
        document,
        place.address,
        value,
        optionsFor(workspace, own, place, options),
      );
      for (const change of outcome.changes) {
        if (change.path === path) document = change.result ?? reparse(document, changedText(change));
        else settings.set(change.path, change);
      }
      outcome.notes?.forEach((note) => notes.add(note));
    }
    changes.push(changeBetween(before, document));
    written.push(...places.map(({ address }) => ({ document, address })));
  }
  const journal = options.generate && changes.length > 1 ? journalChange(workspace, own, written) : [];
  return { changes: [...journal, ...settings.values(), ...changes], notes: [...notes] };
}

/** Copies may be for other clusters, so a key that was given never overrides theirs. `yes` signs no altered file. */
function optionsFor(
  workspace: Workspace,
  own: Place,
  { document, scheme }: Place,
  options: RotateOptions,
): RotateOptions {
  const { path } = document;
  const { exact, keepRecipients } = options;
  const shared = path === own.document.path ? { ...options, raw: false, yes: false } : { exact, keepRecipients };
  const publicKey = scheme.eachValue?.publicKey;
  if (!publicKey || workspace.repositoryOf(path).config(path).publicKeyFor(publicKey.section, path)) return shared;
  return { ...shared, [publicKey.option]: options[publicKey.option] };
}

/** A public key may be meant for a copy in another scheme. Every other flag is for the file that was named. */
function refuseUnusedFlags(own: Place, targets: readonly Place[], options: RotateOptions): void {
  const used = targets.flatMap(({ scheme }) => scheme.eachValue?.publicKey.option ?? []);
  refuseForeignFlags(own.scheme, own.document, {
    ...options,
    keepRecipients: undefined,
    ...Object.fromEntries(used.map((name) => [name, undefined])),
  });
}
