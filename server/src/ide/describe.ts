// The hover, as data. It uses ready keys only, so it never prompts, starts a program or connects.
import { ByDocument, type Document, formatPath, type Span } from '../document';
import { Plaintext } from '../keys';
import { objectOf } from '../kubernetes';
import { decodeIfBase64 } from '../protection/base64';
import type { Description } from '../workspace/help';
import type { ProtectedValue } from '../schemes/scheme';
import type { Offer, Outcome, Target } from '../workspace/action';
import { editLinks } from './edit-offers';
import { present } from '../workspace/present';
import { type Protected, valueAt } from '../protection/schemes';
import type { Workspace } from '../workspace/workspace';

const SHOWN_FOR_MS = 10_000;

// The one hidden value that the user has just clicked to see.
const shown = new ByDocument<{ offset: number; until: number }>();

export async function describeValue(
  workspace: Workspace,
  document: Document,
  offset: number,
): Promise<Description | undefined> {
  const found = document.problems.length === 0 ? valueAt(workspace, document, offset) : undefined;
  if (!found?.value.encrypted) return undefined;
  return describeCiphertext(workspace, document, found, wasAskedFor(workspace, document, found.value.span));
}

export function wasAskedFor({ host }: Workspace, document: Document, span: Span): boolean {
  const request = shown.get(document);
  return request?.offset === span.start && request.until > host.now().getTime();
}

/** With `asked`, the user has clicked to see it. */
export async function describeCiphertext(
  workspace: Workspace,
  document: Document,
  { scheme, envelope, value }: Protected & { value: ProtectedValue },
  asked: boolean,
): Promise<Description> {
  const { span } = value;
  const { host, keyring } = workspace;
  const { values, altered } = await envelope.reveal([value], keyring.ready);
  const revealed = values[0] ?? { plaintext: new Plaintext('') };
  const details = await scheme.details(workspace, document, value, revealed);
  const base = { span, title: formatPath(value.path) };
  const offer = (title: string, command: string): Offer => ({ title, command, span });
  if (!revealed.plaintext) {
    const { kind, message } = revealed.failure;
    const offers = [...(details.offers ?? [])];
    const locked = kind === 'no-key' && scheme.eachValue && keyring.withholdsRsaKeys;
    if (locked && !offers.some(({ command }) => command === 'unlock')) offers.push(offer('Unlock', 'unlock'));
    const becomesSecret = /^(Sealed)?Secret$/.test(objectOf(document.roots[value.root]).kind);
    if (kind === 'no-key' && becomesSecret && host.trusted && !keyring.locked)
      offers.push(offer('Show Cluster Value', 'showClusterValue'));
    return { ...base, facts: [...(kind === 'damaged' ? [message] : []), ...details.facts], offers };
  }

  const decoded = decodeIfBase64(document, value, revealed.plaintext);
  const content = describeContent(workspace, decoded ?? revealed.plaintext, span, asked, details.concealed);
  const facts = [
    ...content.facts,
    ...(content.value && decoded ? ['Decoded from base64.'] : []),
    ...(altered ? ['The file was changed after it was signed.'] : []),
    ...details.facts,
  ];
  const offers = [
    ...content.offers,
    offer('Copy', 'copyValue'),
    offer('Change', 'setValue'),
    ...editLinks(value, decoded ?? revealed.plaintext),
    ...(details.offers ?? []),
  ];
  return { ...base, value: content.value, facts, offers };
}

/** The value, unless the settings or its nature keep it a click away. */
export function describeContent(
  { host, settings }: Workspace,
  content: Plaintext,
  span: Span,
  asked: boolean,
  isDelicate = false,
): { value: Plaintext | undefined; facts: readonly string[]; offers: Offer[] } {
  const { text, remarks, concealed } = present(content, host.now());
  const mode = settings.hover.values;
  const visible = mode !== 'off' && (asked || (mode === 'show' && !concealed && !isDelicate));
  return {
    value: visible ? text : undefined,
    facts: mode === 'show' || visible ? remarks : ['The value is hidden.'],
    offers: visible || mode === 'off' ? [] : [{ title: 'Show', command: 'showValue', span }],
  };
}

/** Lets the next hover show a hidden value: the one at the cursor, or that of the use which starts there. */
export function allowHover(workspace: Workspace, { path, spans }: Target): Promise<Outcome> {
  const document = workspace.document(path);
  const cursor = spans[0]?.start ?? 0;
  const offset = valueAt(workspace, document, cursor)?.value.span.start ?? cursor;
  shown.set(document, { offset, until: workspace.host.now().getTime() + SHOWN_FOR_MS });
  return Promise.resolve({ changes: [] });
}
