// The Secret that the controller makes of a SealedSecret.
import {
  type Address,
  type Content,
  type Document,
  formatPath,
  isFilled,
  lookupMerged,
  nodeAt,
  renderFile,
  textAt,
  typeOf,
} from '../../document';
import type { Context, Segment } from '../../gotemplate';
import { type Keys, Plaintext } from '../../keys';
import { refuseListed } from '../../repository/listed';
import { controllerVersion, type Destination, destinationsOf } from '../../analysis/sealed-secrets';
import { isTrue, nameOf, namespaceOf } from '../../kubernetes';
import type { Failure } from '../../schemes/scheme';
import {
  conflictBetween,
  contentOf,
  describeBinding,
  ENCRYPTED_DATA,
  keyUnder,
  hasLegacyData,
  isSealedSecret,
  judgeUnsealed,
  type Placed,
  plaintextLength,
  readsAsBoolean,
  readSealedSecret,
  refusalsOfSealed,
  refuseLegacyData,
  renderTemplate,
  type SealedSecret,
  sharesTemplateData,
  TEMPLATE,
  TEMPLATE_DATA,
  TEMPLATE_STRING_DATA,
  templateContext,
  unseal,
  type Unsealed,
} from '../../schemes/sealed';
import { UserError } from '../../user-error';
import { listOf } from '../../workspace/action';
import { encryptedPlaceholder, type PreviewedSecret, type Previewer } from '../../workspace/preview';
import { manifestOf, secretsAsJson, secretsAsYaml } from '../../workspace/print-secrets';
import type { ReadOptions } from '../scheme';
import type { Workspace } from '../../workspace/workspace';
import { sealedEnvelopes, surroundingsOf } from './surroundings';

const CARRIER = { apiVersion: 'bitnami.com/v1alpha1', kind: 'SealedSecret' };

interface Rendering extends PreviewedSecret {
  readonly notes: readonly string[];
  readonly failures: readonly string[];
  readonly inexact: NonNullable<PreviewedSecret['inexact']>;
}

/** One Secret for each different way in which a SealedSecret is applied. */
export const previewSealed: Previewer = async (workspace, document, keys) => {
  refuseListed(document, isSealedSecret);
  const repository = workspace.repositoryOf(document.path);
  const secrets = new Map<string, PreviewedSecret>();
  for (const written of sealedEnvelopes(workspace, document)) {
    for (const destination of destinationsOf(repository, document, written.root)) {
      const secret = { ...readSealedSecret(destination.node), root: written.root };
      const around = () => surroundingsOf(workspace, document, { ...secret, binding: written.binding });
      const unsealed = await unseal(secret.sealed, around, keys);
      const preview = previewAt(destination, secret, unsealed, controllerVersion(repository, document.path));
      const id = JSON.stringify([written.root, secretsAsYaml([preview]).text(), [...(preview.inexact ?? [])]]);
      secrets.set(id, { ...preview, appliers: [...(secrets.get(id)?.appliers ?? []), ...preview.appliers] });
    }
  }
  return [...secrets.values()];
};

function previewAt(
  destination: Destination,
  secret: SealedSecret,
  unsealed: readonly Unsealed[],
  version: string | undefined,
): PreviewedSecret {
  const rendering = render(secret, unsealed, version);
  const { name, namespace, placement } = destination;
  const broken = unsealed.flatMap(({ failure, opening }, index) => {
    if (opening && conflictBetween(opening.binding, destination))
      return `${secret.sealed[index]?.key} was sealed for ${describeBinding(opening.binding)}, not ${describeBinding(destination)}.`;
    return failure?.kind === 'damaged' && secret.sealed[index]?.ciphertext ? failure.message : [];
  });
  const failures = [...[...refusalsOfSealed(secret)].map(({ message }) => message), ...broken, ...rendering.failures];
  const notes = [
    failures.length > 0 && 'The controller will not create or update this Secret.',
    placement?.unknown && `Its final name or namespace is not known. ${placement.unknown.message}`,
    !placement?.unknown && !namespace && 'Its namespace is the one that it is applied to.',
    nodeAt(secret.node, ...TEMPLATE_STRING_DATA) && 'template.stringData never reaches the Secret.',
    hasLegacyData(secret) && 'The deprecated spec.data is not previewed.',
    ...rendering.notes,
  ].filter((note) => typeof note === 'string');
  const metadata = new Map(rendering.metadata);
  const skipsOwner = textAt(secret.node, ...TEMPLATE, 'metadata', 'annotations', SKIP_OWNER) === 'true';
  if (name && !skipsOwner) metadata.set('ownerReferences', [ownerReference(name)]);
  return { ...rendering, name, namespace, metadata, notes, failures, appliers: placement ? [placement.applier] : [] };
}

const SKIP_OWNER = 'sealedsecrets.bitnami.com/skip-set-owner-references';

function ownerReference(name: string): Content {
  return new Map<string, Content>([...Object.entries(CARRIER), ['name', name], ['controller', { literal: 'true' }]]);
}

function render(secret: SealedSecret, unsealed: readonly Unsealed[], version: string | undefined): Rendering {
  const plaintexts = new Map<string, Plaintext>();
  secret.sealed.forEach(({ key }, index) => {
    const plaintext = unsealed[index]?.opening?.plaintext;
    if (plaintext) plaintexts.set(key, plaintext);
  });
  const values = new Map(secret.sealed.map(({ key }) => [key, plaintexts.get(key) ?? encryptedPlaceholder(key)]));
  const notSealed = secret.sealed.filter(({ ciphertext }) => !ciphertext);
  const variables = notSealed.filter(({ text = '' }) => judgeUnsealed(text) === 'placeholder');
  const malformed = notSealed.filter((item) => !variables.includes(item));
  const output = renderTemplates(secret, version, templateContext(secret, version, plaintexts));
  for (const [key, value] of output.values)
    if (!values.has(key) || !sharesTemplateData(version)) values.set(key, value);
  const closed = secret.sealed
    .filter(({ key }) => !plaintexts.has(key) && values.get(key) !== output.values.get(key))
    .map(
      ({ key, text, ciphertext }) =>
        [key, ciphertext ? { bytes: plaintextLength(ciphertext), ciphertext: text } : {}] as const,
    );

  const template = nodeAt(secret.node, ...TEMPLATE);
  const metadata = new Map<string, Content>();
  for (const field of ['labels', 'annotations', 'finalizers']) {
    const node = nodeAt(template, 'metadata', field);
    const content = node && contentOf(node);
    if (content && isFilled(content)) metadata.set(field, content);
  }
  return {
    ...output,
    name: nameOf(secret.node),
    namespace: namespaceOf(secret.node),
    metadata,
    type: textAt(template, 'type') || undefined,
    immutable: isTrue(nodeAt(template, 'immutable')),
    inexact: new Map([...output.inexact, ...closed]),
    appliers: [],
    carrier: CARRIER,
    values,
    notes: [...variables.map(({ key }) => `${key} is filled in before it is applied.`), ...output.notes],
    failures: [...malformed.map(({ key }) => `${key} is not a sealed value.`), ...output.failures],
  };
}

function renderTemplates(
  { templates }: SealedSecret,
  version: string | undefined,
  context: Context,
): Pick<Rendering, 'values' | 'notes' | 'failures' | 'inexact'> {
  const values = new Map<string, Plaintext>();
  const inexact = new Map<string, object>();
  const [notes, failures]: [string[], string[]] = [[], []];
  for (const item of templates) {
    const { key } = item;
    // The API server drops a null before the controller sees it.
    if (item.text === undefined) continue;
    if (/^(int|float|bool)$/.test(typeOf(item.scalar).type)) failures.push(`${key} is not a string. Put it in quotes.`);
    if (readsAsBoolean(item.scalar)) notes.push(`kubectl reads ${key} as a boolean, and fails. Put it in quotes.`);
    const rendered = renderTemplate(item, version, context);
    if (rendered.ok) {
      values.set(key, new Plaintext(Buffer.concat(rendered.segments.map(bytesOf))));
      if (rendered.segments.some(({ kind }) => kind !== 'text')) inexact.set(key, {});
      if (rendered.segments.some(({ kind }) => kind === 'unpreviewable'))
        notes.push(`Part of ${key} cannot be previewed.`);
      continue;
    }
    const { kind, message, span } = rendered.problem;
    const line = item.text.slice(0, span.start).split('\n').length;
    inexact.set(key, {});
    values.set(key, new Plaintext(kind === 'error' ? '<template error>' : '<cannot preview>'));
    if (kind === 'error') failures.push(`The template ${key} fails at its line ${line}: ${message}`);
    else notes.push(`The template ${key} was not checked: ${message}`);
  }
  return { values, notes, failures, inexact };
}

function bytesOf(segment: Segment): Uint8Array {
  if (segment.kind === 'text') return segment.bytes;
  if (segment.kind === 'hidden') return encryptedPlaceholder(segment.key).bytes();
  if (segment.kind === 'derived') return Buffer.from(`<depends on encrypted: ${segment.keys.join(', ')}>`);
  return Buffer.from(`<cannot preview: ${segment.functions.join(', ')}>`);
}

/** Unlike the preview, it needs every value, and shows the document without its overlays' patches. */
async function unsealWhole(workspace: Workspace, document: Document, secret: Placed, keys: Keys): Promise<Rendering> {
  refuseLegacyData(secret);
  const unsealed = await unseal(secret.sealed, () => surroundingsOf(workspace, document, secret), keys);
  const failure = unsealed.find((one) => one.failure)?.failure;
  if (failure) throw refusal(failure);
  const rendering = render(secret, unsealed, controllerVersion(workspace.repositoryOf(document.path), document.path));
  if (rendering.failures[0]) throw new UserError('template-error', rendering.failures[0], 'Correct the template.');
  return rendering;
}

export async function decryptSealed(
  workspace: Workspace,
  document: Document,
  options: ReadOptions,
): Promise<Plaintext> {
  const { keys, outputType = document.format } = options;
  if (outputType !== 'yaml' && outputType !== 'json')
    throw new UserError('usage', 'A SealedSecret decrypts to a Secret.', 'Choose yaml or json.');
  refuseListed(document, isSealedSecret);
  const secrets: Rendering[] = [];
  for (const secret of sealedEnvelopes(workspace, document))
    secrets.push(await unsealWhole(workspace, document, secret, keys));
  const inexact = options.exact ? secrets.flatMap((secret) => [...secret.inexact.keys()]) : [];
  if (inexact.length > 0) {
    const message = `Only the controller can render the template of ${listOf(inexact)}.`;
    throw new UserError('template-error', message, 'Preview the Secret to see which function it needs.');
  }
  if (outputType === 'yaml') return secretsAsYaml(secrets);
  const [only, second] = secrets;
  return only && !second ? new Plaintext(renderFile(manifestOf(only), 'json')) : secretsAsJson(secrets);
}

/** An entry of `template.data` is given as it renders. */
export async function getSealed(
  workspace: Workspace,
  document: Document,
  address: Address,
  { keys }: ReadOptions,
): Promise<Plaintext> {
  const { root, path } = address;
  const envelope = sealedEnvelopes(workspace, document).find((one) => one.root === root);
  const value = envelope?.values.find(({ key }) => key === keyUnder(ENCRYPTED_DATA, path));
  const [unsealed] = envelope && value ? (await envelope.reveal([value], keys)).values : [];
  if (unsealed?.failure) throw refusal(unsealed.failure);
  if (unsealed) return unsealed.plaintext;

  const key = keyUnder(TEMPLATE_DATA, path);
  if (envelope && key !== undefined) {
    const { values } = await envelope.reveal(envelope.values, keys);
    const rendering = render(envelope, values, controllerVersion(workspace.repositoryOf(document.path), document.path));
    const output = rendering.values.get(key);
    const shadowed = envelope.sealed.some((item, index) => item.key === key && !values[index]?.plaintext);
    if (output && !shadowed && !rendering.inexact.has(key)) return output;
    const hint = listOf(rendering.failures) || "It needs the controller's key, or a function that has no preview.";
    throw new UserError('no-key', `${key} cannot be rendered exactly.`, hint);
  }
  const text = textAt(lookupMerged(document, address));
  if (text !== undefined) return new Plaintext(text);
  throw new UserError('bad-key-path', `${formatPath(path)} is not a single value.`, 'Name one of the keys below it.');
}

function refusal({ kind, message }: Failure): UserError {
  if (kind === 'damaged') {
    const editor = 'Reseal it, or set it again.';
    const cli = 'Reseal it with `keyloupe reseal`, or set it again.';
    return new UserError('damaged', message, { cli, editor, commands: ['reseal'] });
  }
  return new UserError('no-key', message, {
    text: "It takes the controller's private key, as PEM or as its backup.",
    cli: 'Pass it with --key. `keyloupe preview` needs none.',
    editor: 'Preview Secret needs none.',
    commands: ['templatePreview', 'importKey'],
  });
}
