// The files while they are being renamed. Each step sees what the earlier ones did, and only the result leaves here.
import { patchedCiphertextsOf } from '../../analysis/patched-ciphertexts';
import type { MadeSecret } from '../../analysis/references';
import { groupBy } from '../../collections';
import {
  type Address,
  applyEdits,
  type Document,
  leavesOf,
  reparse,
  textAt,
  lookup,
  type TextEdit,
  touches,
  yamlString,
} from '../../document';
import { Plaintext } from '../../keys';
import { isList, objectOf, type Origin } from '../../kubernetes';
import { basename } from '../../paths';
import { bindingOfObject, envelopesIn, findOwner, ownerOf, wholeFileOf } from '../../protection/schemes';
import { changeBetween, changedText, createFile, type FileChange } from '../../repository';
import { UserError } from '../../user-error';
import type { Advice } from '../../advice';
import type { Outcome, WriteOptions } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { type Family, type Layer, layersOf, refusal, whereIs } from './family';

interface Value {
  readonly address: Address;
  readonly plaintext: Plaintext;
}

export class Draft {
  readonly notes: Advice[] = [];
  /** Undefined for a file that a step made. */
  private readonly originals = new Map<string, Document | undefined>();

  /** `workspace` is a fork, whose buffers this changes. */
  constructor(
    readonly workspace: Workspace,
    private readonly options: WriteOptions,
  ) {}

  async rename({ key, definitions, references, secrets }: Family, name: string): Promise<void> {
    const layers = key === undefined ? secrets.flatMap((secret) => this.layersBoundToName(secret)) : [];
    const bound = [];
    for (const { file, document } of new Map(layers.map((one) => [`${one.document} ${one.file}`, one])).values())
      bound.push({ file, values: await this.openValues(file, document) });
    for (const [path, places] of groupBy([...definitions, ...references], ({ file }) => file))
      await this.renameIn(this.workspace.document(path), places, name);
    // Only now does the build show the name that they are for.
    for (const { file, values } of bound) for (const value of values) await this.set(file, value, { yes: true });
  }

  async set(path: string, { address, plaintext }: Value, options: WriteOptions = {}): Promise<void> {
    const document = this.workspace.document(path);
    const scheme = ownerOf(this.workspace, document, address.root);
    const exactly = { ...this.options, exact: true, allowClear: true, ...options };
    // Its notes tell of a new value, which this is not.
    this.take({ changes: (await scheme.set(this.workspace, document, address, plaintext, exactly)).changes });
  }

  changes(): FileChange[] {
    return [...this.originals].map(([path, original]) => {
      const result = this.workspace.peek(path) as Document;
      return original ? changeBetween(original, result) : createFile(path, result.text);
    });
  }

  private async renameIn(document: Document, places: readonly Origin[], name: string): Promise<void> {
    const { workspace } = this;
    const { path } = document;
    const leaves = leavesOf(document).filter(({ alias }) => !alias);
    const keys: Address[] = [];
    const edits: TextEdit[] = [];
    for (const place of places) {
      const entry = leaves.find(({ key }) => key && touches(key.span, place.start));
      const isWholeKey = entry?.key?.value.length === place.end - place.start;
      if (entry && isWholeKey && findOwner(workspace, document, entry.root)) keys.push(entry);
      else if (entry && wholeFileOf(workspace, document))
        throw refusal(
          `At ${whereIs(workspace, place)} it is part of a key, in a signed file.`,
          'Rename it there first.',
        );
      else edits.push({ span: place, text: spelling(document, place, name) });
    }

    const edited = reparse(document, applyEdits(document.text, edits));
    if (wholeFileOf(workspace, document)) {
      // Its signature covers what is in clear too.
      for (const address of leaves.filter(({ scalar }) => edits.some(({ span }) => touches(scalar.span, span.start))))
        await this.set(path, {
          address: { root: address.root, path: address.path },
          plaintext: new Plaintext(textAt(lookup(edited, address)) ?? ''),
        });
    } else if (edits.length > 0) this.take({ changes: [changeBetween(document, edited)] });

    for (const { root, path: steps } of keys) {
      const current = workspace.document(path);
      this.take(
        await ownerOf(workspace, current, root).rename(workspace, current, { root, path: steps }, name, this.options),
      );
    }
  }

  /** The documents whose values will not open under another name. An overlay's patch may bring some of its own. */
  private layersBoundToName(secret: MadeSecret): Layer[] {
    const { workspace } = this;
    const { source, kind } = secret.maker;
    const document = workspace.document(source.file);
    if (kind === 'SealedSecret' && isList(objectOf(document.roots[source.document]).value)) {
      const message = `${whereIs(workspace, secret.nameAt)} is inside a List, where Keyloupe does not seal.`;
      throw refusal(message, 'Make it a YAML document of its own.');
    }
    if (!bindingOfObject(workspace, document, source.document).has('name')) return [];
    const layers = [source, ...layersOf(secret)];
    const stray = patchedCiphertextsOf(secret.maker).find((one) => !layers.some(({ file }) => file === one.file));
    if (!stray) return layers;
    const message = `A patch at ${whereIs(workspace, stray)} brings a value that is sealed for the old name.`;
    throw refusal(message, 'Move it into a patch file of the kind SealedSecret first.');
  }

  /** All of them open now, or nothing is renamed. */
  private async openValues(path: string, root: number): Promise<Value[]> {
    const { workspace } = this;
    const document = workspace.document(path);
    const envelope = envelopesIn(workspace, document).find((one) => one.envelope.roots.includes(root))?.envelope;
    if (!envelope) return [];
    const sealed = envelope.values.filter(({ encrypted }) => encrypted);
    const { values } = await envelope.reveal(sealed, workspace.keyring.interactive);
    return sealed.map(({ root, path: steps }, at) => {
      const plaintext = values[at]?.plaintext;
      if (plaintext) return { address: { root, path: steps }, plaintext };
      const message = `${basename(path)} must be encrypted again for a new name, and none of your keys opens ${steps.at(-1)}.`;
      throw new UserError('no-key', message, {
        cli: "Pass the controller's key with --key, or rename it by hand and set each value again.",
        editor: "Import the controller's key, or rename it by hand and set each value again.",
      });
    });
  }

  private take({ changes, notes = [] }: Outcome): void {
    for (const change of changes) {
      if (!this.originals.has(change.path)) this.originals.set(change.path, this.workspace.peek(change.path));
      this.workspace.update(change.path, changedText(change));
    }
    this.notes.push(...notes);
  }
}

/** A name such as 2024 or `on` needs quotes where it stands alone. An empty place is before a generator's path. */
function spelling(document: Document, { start, end }: Origin, name: string): string {
  if (start === end) return `${name}=`;
  const isAlone = leavesOf(document).some(({ key, scalar }) =>
    [key, scalar].some((node) => node?.style === 'plain' && node.span.end === end && node.value.length === end - start),
  );
  return isAlone && document.format === 'yaml' ? yamlString(name, true) : name;
}
