import type { Address, Document, Format, Leaf, Node, Path, Span } from '../document';
import type { Keys, Plaintext, Recipient } from '../keys';
import type { KeySection } from '../repository';
import type { RuleContext } from '../rules';
import type { Envelope, ProtectedValue, Revealed, SchemeId } from '../schemes/scheme';
import type { Shape } from '../schemes/shape';
import type { Action, Offer, Outcome, WriteOptions } from '../workspace/action';
import type { Previewer } from '../workspace/preview';
import type { Workspace } from '../workspace/workspace';
import type { Form } from './edit/form';
import type { Merger, Versions } from './merge/merger';
import type { FilePlan, NewPublicKey, RekeyContext, RekeyOptions } from './rekey';

/** A scheme joined to the repository, the keys and the prompts. It has `wholeFile` or `eachValue`. */
export interface Scheme {
  readonly id: SchemeId;
  readonly name: string;
  /** A quick look at a text that may not parse: false means that it has nothing of this scheme. */
  mentionedIn(text: string): boolean;
  protects(document: Document): boolean;
  /** Needs no key and never throws. Gives the same objects for as long as nothing that they depend on changes. */
  envelopes(workspace: Workspace, document: Document): readonly Envelope[];
  /** How it stands to a file that nothing protects yet: asked for by a flag, configured for its path, or merely possible. */
  claim(
    workspace: Workspace,
    document: Document,
    options: WriteOptions,
  ): 'asked' | 'configured' | 'possible' | undefined;
  /** Throws what a write would for want of a key, so that nobody types a value in vain. At most it unlocks the file. */
  requireKey(workspace: Workspace, document: Document, root: number): Promise<void>;
  /** The path that a KEY typed by a person means, where the scheme has shorthands of its own. */
  resolveKey(document: Document, root: number, key: string): Path | undefined;
  /** The type and length, as far as a ciphertext shows them. Values that differ in this are not equal. */
  outline?(ciphertext: string): string | undefined;
  /** Whose keys open one document. */
  holders(workspace: Workspace, document: Document, root: number | undefined): Promise<Holders>;

  details(workspace: Workspace, document: Document, value: ProtectedValue, revealed: Revealed): Promise<Details>;
  /** Code lenses for a document that it has envelopes in. */
  lenses(workspace: Workspace, document: Document): readonly Offer[];

  decrypt(workspace: Workspace, document: Document, options: ReadOptions): Promise<Plaintext>;
  get(workspace: Workspace, document: Document, address: Address, options: ReadOptions): Promise<Plaintext>;

  /** With no selection, everything that should be encrypted. The document may be plain. */
  encrypt(
    workspace: Workspace,
    document: Document,
    selection: readonly Span[] | undefined,
    options: WriteOptions,
  ): Promise<Outcome>;
  /** `value` is what the user gave, before any base64. The document may be plain. */
  set(
    workspace: Workspace,
    document: Document,
    address: Address,
    value: Plaintext,
    options: WriteOptions,
  ): Promise<Outcome>;
  unset(workspace: Workspace, document: Document, address: Address, options: WriteOptions): Promise<Outcome>;
  rename(
    workspace: Workspace,
    document: Document,
    address: Address,
    name: string,
    options: WriteOptions,
  ): Promise<Outcome>;

  readonly wholeFile?: WholeFile;
  readonly eachValue?: EachValue;
  /** A configuration file of its own, with values to suggest for some of its fields. */
  readonly configFile?: { name: string; shape: Shape; suggestions: ReadonlyMap<string, readonly string[]> };
  /** Editor actions of its own, by name. */
  readonly actions: Readonly<Record<string, Action>>;
}

/** For a scheme that signs a file under one data key, which the file holds wrapped for each recipient. */
export interface WholeFile {
  /** One for each part of the file that was encrypted by itself. Throws, with what was tried, when one stays closed. */
  dataKeys(workspace: Workspace, document: Document, keys: Keys): Promise<Plaintext[]>;
  /** No ready key opens it, but one behind a passphrase, a program or a service might. */
  mayOpenElsewhere(workspace: Workspace, document: Document, root: number | undefined): boolean;
  /** For a check's report; empty when the file is simply not for these keys. */
  whyClosed(document: Document, keys: Keys): Promise<string[]>;
  /** What its rules need beyond the revealed values. */
  inspect(workspace: Workspace, document: Document, keys: Keys): Promise<RuleContext['opened']>;
  /** The scheme's own record, such as a signature, rather than the file's content. */
  isBookkeeping(document: Document, leaf: Leaf): boolean;
  /** The recipients and settings as lines, for a view that drops the bookkeeping. */
  describe(workspace: Workspace, document: Document): string[];
  compare(before: Document | undefined, after: Document | undefined, keys: Keys): Promise<KeyChange>;
  /** With `decoded`, the values under a Secret's `data` are edited without their base64. */
  form(workspace: Workspace, document: Document, keys: Keys, decoded: boolean): Promise<Form>;
  merger(workspace: Workspace, versions: Versions): Promise<Merger>;
  /** What to know when git merges the versions by line, for want of a key. */
  keylessMergeNotes(versions: Versions): string[];
  planRekey(workspace: Workspace, document: Document, context: RekeyContext): Promise<FilePlan>;
  /** Those of the file's recipients who are among `people`. */
  recipientsAmong(document: Document, people: readonly Recipient[]): Recipient[];
}

/** For a scheme that encrypts each value by itself, for a controller's RSA key. Writing needs no private key. */
export interface EachValue {
  /** What an object's values are bound to besides the key, as it is written. */
  binding(document: Document, root: number): Binding;
  readonly isOfKind: (node: Node) => boolean;
  /** Whether the text at a path outside its envelopes has one of its ciphertexts in it. */
  readonly showsCiphertext: (text: string, path: Path, document: Document) => boolean;
  readonly preview: Previewer;
  /** `decrypt` gives plain Secrets, which any scheme can encrypt. */
  readonly decryptsToSecret?: boolean;
  /** As `set` for each, with every question asked once. They replace all the ciphertext of their objects. */
  setAll(
    workspace: Workspace,
    document: Document,
    values: readonly PlacedValue[],
    options: WriteOptions,
  ): Promise<Outcome>;
  /** What to do about an object of this scheme that gives the cluster no Secret. */
  readonly emptyPreviewHint?: string;
  /** How its public key is asked for. */
  readonly publicKey: { label: string; noun: string; flag: string; option: 'cert' | 'paasKey'; section: KeySection };
  /** Undefined when the options name no key for this scheme. Throws when it cannot be used. */
  newPublicKey(workspace: Workspace, options: RekeyOptions): NewPublicKey | undefined;
  newKeyPair(workspace: Workspace, out: string | undefined, bits?: number): Promise<Outcome & { publicKey: string }>;
}

export interface PlacedValue {
  readonly address: Address;
  readonly plaintext: Plaintext;
}

export type Binding = ReadonlyMap<string, string | undefined>;

export interface ReadOptions {
  readonly keys: Keys;
  readonly ignoreMac?: boolean;
  readonly outputType?: Format;
  /** Refuse where a value could be given only with a stand-in for part of it. */
  readonly exact?: boolean;
}

/** What a scheme adds to the hover on one of its values. */
export interface Details {
  /** Sentences, as plain text. */
  readonly facts: readonly string[];
  readonly offers?: readonly Offer[];
  /** Keeps the value one click away even when values are shown. */
  readonly concealed?: boolean;
}

export interface Holders {
  readonly groups: readonly (readonly KeyHolder[])[];
  readonly threshold: number;
}

export interface KeyHolder {
  readonly kind: string;
  readonly name: string;
  readonly id: string | undefined;
  /** Undefined where only opening a value tells. */
  readonly yours?: boolean;
  readonly source: { readonly file: string; readonly start: number } | undefined;
}

/** How the protection of a file differs between two versions. */
export interface KeyChange {
  readonly added: readonly Recipient[];
  readonly removed: readonly Recipient[];
  /** Only when both versions are encrypted. */
  readonly settings?: readonly [before: Binding, after: Binding];
  /** Whether the data key stayed. Undefined when that is not known. */
  readonly sameKey?: boolean;
}
