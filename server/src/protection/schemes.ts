// Which scheme a document belongs to, or is to be encrypted with.
import { type Document, touches } from '../document';
import { basename } from '../paths';
import { refuseListed } from '../repository/listed';
import type { Envelope, ProtectedValue } from '../schemes/scheme';
import { UserError } from '../user-error';
import { choose, type WriteOptions } from '../workspace/action';
import { confirmSecondLayer, refuseEmbedded } from './embedded';
import { refuseForeignFlags } from './flags';
import { paas } from './paas';
import type { Binding, Scheme, WholeFile } from './scheme';
import { sealed } from './sealed';
import { rawSealed } from './sealed/raw';
import { sops } from './sops';
import type { Workspace } from '../workspace/workspace';

/** SOPS comes first: a SealedSecret or a Paas inside a SOPS file is that file's content. */
export const SCHEMES: readonly Scheme[] = [sops, sealed, paas, rawSealed];

export function mentionsScheme(text: string): boolean {
  return SCHEMES.some((scheme) => scheme.mentionedIn(text));
}

/** Whether a text, which may not parse, has ciphertext of a scheme that signs whole files. */
export function holdsSignedCiphertext(text: string): boolean {
  return SCHEMES.some((scheme) => scheme.wholeFile && scheme.mentionedIn(text));
}

export interface Protected {
  readonly scheme: Scheme;
  readonly envelope: Envelope;
}

export function envelopesIn(workspace: Workspace, document: Document): Protected[] {
  const taken = new Set<number>();
  return SCHEMES.flatMap((scheme) => {
    const own = scheme.envelopes(workspace, document).filter(({ roots }) => !roots.some((root) => taken.has(root)));
    for (const { roots } of own) roots.forEach((root) => taken.add(root));
    return own.map((envelope) => ({ scheme, envelope }));
  });
}

export function valueAt(
  workspace: Workspace,
  document: Document,
  offset: number,
): (Protected & { value: ProtectedValue }) | undefined {
  for (const found of envelopesIn(workspace, document)) {
    const value = found.envelope.values.find(({ span }) => touches(span, offset));
    if (value) return { ...found, value };
  }
  return undefined;
}

/** The scheme that protects one YAML document, or with no `root` any of them. */
export function findOwner(workspace: Workspace, document: Document, root?: number): Scheme | undefined {
  return envelopesIn(workspace, document).find(({ envelope }) => root === undefined || envelope.roots.includes(root))
    ?.scheme;
}

export function wholeFileOf(workspace: Workspace, document: Document | undefined): WholeFile | undefined {
  return document && findOwner(workspace, document)?.wholeFile;
}

/** Empty for an object whose values are bound to nothing but the key. */
export function bindingOfObject(workspace: Workspace, document: Document, root: number): Binding {
  return findOwner(workspace, document, root)?.eachValue?.binding(document, root) ?? new Map();
}

export function ownerOf(workspace: Workspace, document: Document, root?: number): Scheme {
  const owner = findOwner(workspace, document, root) ?? findOwner(workspace, document);
  if (owner) return owner;
  refuseEmbedded(document);
  refuseProtectedItems(document);
  const name = basename(document.path);
  if (!holdsSignedCiphertext(document.text))
    throw new UserError('not-encrypted', `${name} is not encrypted.`, {
      text: 'Encrypt it first.',
      commands: ['encryptFile'],
    });
  throw new UserError(
    'stray-ciphertext',
    `${name} has ciphertext but no sops block.`,
    'It may be cut short; restore it from git.',
  );
}

/** For a file that no scheme owns: what is encrypted inside a List must not pass for plain. */
export function refuseProtectedItems(document: Document): void {
  refuseListed(document, (item) => SCHEMES.some((scheme) => scheme.protects({ ...document, roots: [item] })));
}

/** The owner, or for a plain document the scheme with the strongest claim. Asks when two are configured. */
export async function writerFor(
  workspace: Workspace,
  document: Document,
  root: number | undefined,
  options: WriteOptions,
): Promise<Scheme> {
  const scheme = await claimant(workspace, document, root, options);
  refuseForeignFlags(scheme, document, options);
  if (!options.yes) await confirmSecondLayer(workspace, document, scheme.wholeFile ? undefined : root);
  return scheme;
}

/** Throws when no scheme that could take the document has a key for it. It asks nothing about a plain one. */
export async function requireKeyToWrite(workspace: Workspace, document: Document, root = 0): Promise<void> {
  let failure: unknown;
  for (const scheme of claimants(workspace, document, root, {}).toReversed()) {
    try {
      return await scheme.requireKey(workspace, document, root);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

/** Those whose configuration covers a plain document. */
export function configuredFor(workspace: Workspace, document: Document): Scheme[] {
  return SCHEMES.filter((scheme) => scheme.claim(workspace, document, {}) === 'configured');
}

/** The owner, or else those with the strongest claim. SOPS always has one. */
function claimants(
  workspace: Workspace,
  document: Document,
  root: number | undefined,
  options: WriteOptions,
): Scheme[] {
  const owner = findOwner(workspace, document, root) ?? findOwner(workspace, document);
  if (owner) return [owner];
  const claims = SCHEMES.map((scheme) => ({ scheme, claim: scheme.claim(workspace, document, options) }));
  const [strongest = [sops]] = (['asked', 'configured', 'possible'] as const)
    .map((level) => claims.filter(({ claim }) => claim === level).map(({ scheme }) => scheme))
    .filter((schemes) => schemes.length > 0);
  return strongest;
}

async function claimant(
  workspace: Workspace,
  document: Document,
  root: number | undefined,
  options: WriteOptions,
): Promise<Scheme> {
  const strongest = claimants(workspace, document, root, options);
  if (strongest.length <= 1) return strongest[0] ?? sops;
  const question = {
    message: `How should ${basename(document.path)} be encrypted?`,
    unattended: 'Pass --age for SOPS or --cert for a SealedSecret, or configure just one for this path.',
  };
  const name = await choose(
    workspace,
    question,
    strongest.map((scheme) => scheme.name),
  );
  return strongest.find((scheme) => scheme.name === name) ?? sops;
}
