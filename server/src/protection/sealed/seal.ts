// Sealing what is written in clear.
import {
  carryingComments,
  moving,
  type Document,
  type Node,
  nodeAt,
  type Path,
  type Span,
  withoutMergeKeys,
} from '../../document';
import { keyReferences } from '../../gotemplate';
import { Plaintext } from '../../keys';
import { refuseListed } from '../../repository/listed';
import { isSecret, requireSecretKey } from '../../kubernetes';
import {
  ENCRYPTED_DATA,
  keyUnder,
  isSealedSecret,
  type Item,
  itemsAt,
  judgeUnsealed,
  parseTemplate,
  type Placed,
  renderTemplate,
  sealedSecretsIn,
  sealedTextsIn,
  TEMPLATE_DATA,
  TEMPLATE_STRING_DATA,
  templateContext,
  valuesOfSecret,
  withoutLast,
  withScope,
} from '../../schemes/sealed';
import { refuseCommentedCredentials } from '../../schemes/commented-out';
import { refuseMisreadSecrets } from '../../schemes/misread';
import { UserError } from '../../user-error';
import { type Outcome } from '../../workspace/action';
import { confirmNotRemnants } from '../remnant';
import { selectedLeaves } from '../selection';
import type { Workspace } from '../../workspace/workspace';
import { writtenElsewhere } from '../written-elsewhere';
import { scopeInEnvironment, type SealOptions } from './options';
import { isSopsContent } from './surroundings';
import { Draft, type Values } from './draft';

/** A selection in a Secret seals all of it, since a SealedSecret is another kind of object. */
export async function sealClearValues(
  workspace: Workspace,
  document: Document,
  selection: readonly Span[] | undefined,
  options: SealOptions,
): Promise<Outcome> {
  if (!selection) refuseListed(document, (node) => isSecret(node) || isSealedSecret(node));
  const draft = new Draft(workspace, document, options);
  const leaves = selection && selectedLeaves(document, selection);
  const secrets = sealedSecretsIn(document);
  for (const [root, node] of document.roots.entries()) {
    const paths = leaves?.filter((leaf) => leaf.root === root).map(({ path }) => path);
    const secret = secrets.find((one) => one.root === root);
    if (secret) await sealWithin(workspace, draft, secret, paths, options);
    else if (isSecret(node) && paths?.length !== 0 && !isSopsContent(document, root))
      await sealSecret(draft, root, valuesOfSecret(node), options);
  }
  if (draft.document !== document) return draft.outcome();
  if (!selection && secrets.length > 0)
    return { changes: [], notes: [...draft.notes, 'There is nothing left to seal.'] };
  const hint = 'Only a Secret can be sealed, or a clear value under encryptedData or template.data.';
  throw new UserError('nothing-to-encrypt', 'There is nothing to seal here.', hint);
}

export async function sealSecret(draft: Draft, root: number, values: Values, options: SealOptions): Promise<void> {
  refuseMisreadSecrets(draft.document, root);
  refuseCommentedCredentials(draft.document, root);
  const binding = await draft.bind(root, options.scope ?? scopeInEnvironment(draft.workspace.host));
  const variables = [...values].filter(([, value]) => judgeUnsealed(value.text() ?? '') === 'placeholder');
  for (const [key] of variables)
    draft.notes.push(`Warning: ${key} looks like a variable. It was sealed as text, so nothing will fill it in.`);
  await draft.convert(root, binding, await draft.confirmEndings(values));
}

async function sealWithin(
  workspace: Workspace,
  draft: Draft,
  secret: Placed,
  paths: readonly Path[] | undefined,
  options: SealOptions,
): Promise<void> {
  if (paths?.length !== 0) refuseMisreadSecrets(draft.document, secret.root);
  const isSelected = (map: Path, { key }: Item): boolean =>
    paths?.some((path) => keyUnder(map, withoutMergeKeys(path)) === key) ?? false;
  const unsealed = secret.sealed.filter((item) => !item.ciphertext && (!paths || isSelected(ENCRYPTED_DATA, item)));
  const values = await typedValues(workspace, draft, unsealed, paths !== undefined);
  const moved = [TEMPLATE_DATA, TEMPLATE_STRING_DATA].flatMap((map) =>
    itemsAt(secret.node, map)
      .filter((item) => isSelected(map, item))
      .map((item) => ({ item, path: [...map, item.key] })),
  );
  for (const { item } of moved) {
    if (secret.sealed.some(({ key }) => key === item.key))
      throw new UserError('key-exists', `encryptedData already has ${item.key}.`, 'Rename or remove one of the two.');
    values.set(item.key, fixedOutput(secret, item));
  }
  const typed = unsealed
    .filter(({ key }) => values.has(key))
    .map((item) => ({ item, path: [...ENCRYPTED_DATA, item.key] }));
  requireWrittenHere(draft.original.roots[secret.root], [...typed, ...moved]);
  if (values.size > 0) await sealInto(draft, secret, values, options);
  else if (!paths) requireSameScope(secret, values, options);
  const { root } = secret;
  for (const { item, path } of moved) {
    const move = moving(path, [...ENCRYPTED_DATA, item.key]);
    draft.document = carryingComments(draft.document, root, move, (bare) => withoutLast(bare, { root, path }));
  }
}

/** An alias may stand for another of the values that are being sealed. */
function requireWrittenHere(written: Node | undefined, values: readonly { item: Item; path: Path }[]): void {
  const replaced = new Set(values.map(({ path }) => nodeAt(written, ...path)));
  const elsewhere = values.find(({ item }) => !replaced.has(item.scalar));
  if (elsewhere) throw writtenElsewhere(elsewhere.path);
}

/** Of the values that are no ciphertext, those that were meant to be sealed. */
async function typedValues(
  workspace: Workspace,
  { document, notes }: Draft,
  items: readonly Item[],
  areSelected: boolean,
): Promise<Map<string, Plaintext>> {
  const values = new Map<string, Plaintext>();
  if (items.length === 0) return values;
  const earlier = sealedTextsIn(await workspace.repositoryOf(document.path).head.versionOf(document));
  const doubtful: string[] = [];
  for (const { key, text = '' } of items) {
    const state = judgeUnsealed(text, earlier);
    if (state === 'damaged')
      throw new UserError('damaged', `${key} is a damaged ciphertext, not a clear value.`, 'Set its value again.');
    if (state === 'doubtful') doubtful.push(key);
    if (state !== 'placeholder' || areSelected) values.set(key, new Plaintext(text));
    else notes.push(`${key} looks like a variable, so it was left. Select it to seal it.`);
  }
  await confirmNotRemnants(workspace, doubtful);
  return values;
}

/** What a template gives when it reads nothing. */
function fixedOutput(secret: Placed, item: Item): Plaintext {
  const parsed = parseTemplate(item, undefined);
  // Text that does not parse can only have been meant as it stands.
  if (!parsed.ok) return new Plaintext(item.text ?? '');
  // `range .` and `toJson .` name no key, and read them all.
  const context = templateContext(secret, undefined);
  const rendered = keyReferences(parsed.template).length === 0 && renderTemplate(item, undefined, context);
  const parts = rendered && rendered.ok ? rendered.segments.map((one) => one.kind === 'text' && one.bytes) : [false];
  if (parts.every((part) => typeof part !== 'boolean')) return new Plaintext(Buffer.concat(parts));
  const message = `${item.key} is a template, and a sealed value is never rendered.`;
  throw new UserError('unsealable', message, 'Seal its secret part under a key of its own, and refer to that.');
}

export async function sealInto(draft: Draft, secret: Placed, values: Values, options: SealOptions): Promise<void> {
  const { root } = secret;
  [...values.keys()].forEach(requireSecretKey);
  requireSameScope(secret, values, options);
  const binding = await draft.bind(root, options.scope);
  if (options.scope && options.scope !== secret.binding.scope)
    draft.document = withScope(draft.document, root, options.scope);
  await draft.seal(root, binding, await draft.confirmEndings(values));
}

/** A new scope would break the values that stay. */
function requireSameScope({ binding, sealed }: Placed, replaced: Values, { scope }: SealOptions): void {
  if (!scope || scope === binding.scope || sealed.every(({ key, ciphertext }) => !ciphertext || replaced.has(key)))
    return;
  const message = `This SealedSecret is ${binding.scope}, and all its values share one scope.`;
  throw new UserError('usage', message, `Leave --scope out, or change it with \`keyloupe reseal --scope ${scope}\`.`);
}
