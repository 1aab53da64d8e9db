// Showing and making keys.
import { insertAt } from '../document';
import { decodeText } from '../encoding';
import { defaultAgeKeyFile, generateAgeKey, parseKeys, Plaintext, type PrivateKey } from '../keys';
import type { KeyStatus } from '../protocol';
import { createFile, type FileChange } from '../repository';
import { UserError } from '../user-error';
import { choose, countOf, type Outcome, type Target, type View } from './action';
import type { Workspace } from './workspace';

export async function keyStatus({ host, keyring }: Workspace): Promise<KeyStatus> {
  if (!host.trusted) return { state: 'restricted', keys: 0 };
  if (keyring.locked) return { state: 'locked', keys: 0 };
  const keys = (await keyring.ready.privateKeys()).length;
  return { state: keys > 0 ? 'ready' : 'none', keys };
}

function describeKey(workspace: Workspace, path: string, { type, id }: PrivateKey): string {
  const label = workspace.repositoryOf(path).config(path).labelOf({ type: 'age', id });
  return label === id || label.includes('…') ? `${type} ${id}` : `${type} ${id} (${label})`;
}

/** Every place searched, and what is there. It shows public halves only. `path` is a file whose repository names the keys. */
export async function keyReport(workspace: Workspace, path: string): Promise<string> {
  const { host, keyring } = workspace;
  if (!host.trusted) return 'Keyloupe uses no private key in Restricted Mode. Trust this workspace to use yours.\n';
  if (keyring.locked) return 'The keys are locked. Run Keyloupe: Unlock Keys.\n';
  const places = (await keyring.search()).map(({ place, keys, problems }) => {
    const lines = [
      ...keys.map((key) => describeKey(workspace, path, key)),
      ...problems.map((problem) => `Problem: ${problem}`),
    ];
    return [place, ...(lines.length > 0 ? lines : ['nothing there'])].join('\n    ');
  });
  const { keys } = await keyStatus(workspace);
  const advice = `\nPut your age key in ${defaultAgeKeyFile(host)}, or make one with \`keyloupe init\` or Keyloupe: Generate Key.\n`;
  return `${countOf(keys, 'private key')} found on ${host.machine}. Searched:\n\n  ${places.join('\n  ')}\n${keys > 0 ? '' : advice}`;
}

export async function keysView(workspace: Workspace, { path }: Target): Promise<View> {
  const inside = workspace.host.stat(path)?.kind === 'directory' ? `${path}/.` : path;
  return { content: new Plaintext(await keyReport(workspace, inside)), language: 'plaintext' };
}

/** The public halves of the keys in a text that is about to be imported. */
export async function inspectKey(content: Plaintext): Promise<string[]> {
  const { keys, problems } = await parseKeys(content);
  if (keys.length === 0)
    throw new UserError('bad-key', 'That is not a private key that Keyloupe can use.', problems.join(' '));
  return keys.map(({ type, id }) => `${type} ${id}`);
}

export interface NewKey {
  readonly change: FileChange;
  readonly recipient: string;
}

/** A new age key, as a new file or, with no path, added to the file where sops looks. */
export async function newAgeKey({ host }: Workspace, out?: string, postQuantum = false): Promise<NewKey> {
  const { file, recipient } = await generateAgeKey(host.now(), postQuantum);
  const path = out ?? defaultAgeKeyFile(host);
  const fresh = { ...createFile(path, file.bytes().toString()), onDisk: true, secret: true };
  const existing = out === undefined ? host.readFile(path) : undefined;
  if (!existing) return { change: fresh, recipient };
  const { text, encoding } = decodeText(existing);
  if (encoding === 'invalid' || /^(age-encryption|-----BEGIN)/m.test(text)) {
    throw new UserError(
      'bad-key',
      `${path} is encrypted, so no key can be added to it.`,
      'Use `keyloupe keys generate age --out FILE`.',
    );
  }
  const separator = text === '' || text.endsWith('\n') ? '' : '\n';
  return {
    change: { ...fresh, base: text, encoding, edits: [insertAt(text.length, separator + file.bytes().toString())] },
    recipient,
  };
}

export function requireTrust({ host }: Workspace): void {
  if (!host.trusted)
    throw new UserError('untrusted', 'Keyloupe uses no private key in Restricted Mode.', 'Trust this workspace first.');
}

export function newKeyNote({ change, recipient }: NewKey): string {
  return `Your new key is in ${change.path}. Back it up: nothing else opens what is encrypted for it. Its public key is ${recipient}`;
}

export async function generateKey(workspace: Workspace): Promise<Outcome> {
  requireTrust(workspace);
  const message = `Add a new age key to ${defaultAgeKeyFile(workspace.host)}, where sops also looks?`;
  await choose(workspace, { message, unattended: 'Use `keyloupe keys generate age`.' }, ['Generate']);
  const key = await newAgeKey(workspace);
  return { changes: [key.change], notes: [newKeyNote(key)] };
}
