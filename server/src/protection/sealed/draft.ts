import { type Address, type Document, formatPath, type Node, nodeAt, setValue } from '../../document';
import { Plaintext } from '../../keys';
import { changeBetween } from '../../repository';
import {
  type Binding,
  convertSecret,
  describeBinding,
  describeCertificate,
  edited,
  ENCRYPTED_DATA,
  labelOf,
  readSealedSecret,
  refuseLegacyData,
  type Scope,
  seal,
  withValue,
} from '../../schemes/sealed';
import { UserError } from '../../user-error';
import { choose, listOf, type Outcome } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import type { SealOptions } from './options';
import { certificateFor, type ChosenCertificate } from './certificates';
import { identityFor } from './identity';

export type Values = ReadonlyMap<string, Plaintext>;

/** A file while its values are being sealed. It asks for the certificate once, and gathers what to tell the user. */
export class Draft {
  document: Document;
  readonly notes: string[] = [];
  private chosen: ChosenCertificate | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly original: Document,
    private readonly options: SealOptions,
  ) {
    this.document = original;
  }

  /** Settles the certificate and the identity, so that nobody types a value in vain. */
  async bind(root: number, scope?: Scope): Promise<Binding> {
    refuseLegacyData(readSealedSecret(this.original.roots[root] as Node));
    await this.certificate();
    const { binding, missingNamespace } = await identityFor(this.workspace, this.original, root, this.options, scope);
    if (missingNamespace)
      this.document = withValue(this.document, { root, path: ['metadata', 'namespace'] }, missingNamespace);
    return binding;
  }

  /** Puts the values under `encryptedData`. */
  async seal(root: number, binding: Binding, values: Values): Promise<void> {
    const ciphertexts = [...(await this.encrypt(binding, values))].map(([key, text]) => ({
      address: { root, path: [...ENCRYPTED_DATA, key] },
      text,
      exists: nodeAt(this.document.roots[root], ...ENCRYPTED_DATA, key) !== undefined,
    }));
    const replacements = ciphertexts.flatMap(({ address, text, exists }) =>
      exists ? setValue(this.document, address, text) : [],
    );
    this.document = ciphertexts
      .filter(({ exists }) => !exists)
      .reduce((current, { address, text }) => withValue(current, address, text), edited(this.document, replacements));
  }

  /** For a value outside any SealedSecret. */
  async sealAt(address: Address, binding: Binding, value: Plaintext): Promise<void> {
    const confirmed = await this.confirmEndings(new Map([[formatPath(address.path), value]]));
    const [text = ''] = (await this.encrypt(binding, confirmed)).values();
    this.document = withValue(this.document, address, text);
  }

  async convert(root: number, binding: Binding, values: Values): Promise<void> {
    this.document = convertSecret(this.document, root, await this.encrypt(binding, values), binding);
  }

  /** Asks about one-line values that end in white space, which `echo` leaves. With nobody to ask, they stay exact. */
  async confirmEndings(values: Values): Promise<Values> {
    const suspects = [...values].filter(([, value]) => endsInSpace(value.text())).map(([key]) => key);
    if (suspects.length === 0 || this.options.yes || this.options.raw) return values;
    const fact = `${listOf(suspects)} ${suspects.length > 1 ? 'end' : 'ends'} in a line break or a space`;
    const question = { message: `${fact}, which would be part of the value.`, unattended: '' };
    try {
      if ((await choose(this.workspace, question, ['Remove it', 'Keep it'])) === 'Keep it') return values;
    } catch (error) {
      if (!(error instanceof UserError) || error.code !== 'unattended') throw error;
      this.notes.push(`Warning: ${fact}, which is now part of the value. Use printf rather than echo to avoid that.`);
      return values;
    }
    const trimmed = suspects.map((key) => [key, new Plaintext(values.get(key)?.text()?.trimEnd() ?? '')] as const);
    return new Map([...values, ...trimmed]);
  }

  outcome(): Outcome {
    const own = this.document.text === this.original.text ? [] : [changeBetween(this.original, this.document)];
    return {
      changes: [...own, ...(this.chosen?.changes ?? [])],
      notes: [...this.notes, ...(this.chosen?.notes ?? [])],
    };
  }

  async certificate(): Promise<ChosenCertificate['certificate']> {
    return (this.chosen ??= await certificateFor(this.workspace, this.original.path, this.options)).certificate;
  }

  private async encrypt(binding: Binding, values: Values): Promise<Map<string, string>> {
    const certificate = await this.certificate();
    const label = labelOf(binding);
    if (label === undefined) throw new Error('A binding must be complete before it seals.');
    const used = describeCertificate(certificate, this.workspace.host.now());
    if (values.size > 0)
      this.notes.push(`Sealed ${listOf([...values.keys()])} for ${describeBinding(binding)} with ${used}.`);
    return new Map([...values].map(([key, value]) => [key, seal(value, certificate.publicKey, label)]));
  }
}

function endsInSpace(text = ''): boolean {
  const content = text.trimEnd();
  return content !== text && !content.includes('\n');
}
