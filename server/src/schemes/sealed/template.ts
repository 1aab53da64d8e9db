// `spec.template.data`, as each version of the controller renders it.
import {
  type Context,
  controllerDialect,
  type Hidden,
  keyReferences,
  parse,
  type Parsed,
  render,
  type Rendered,
} from '../../gotemplate';
import type { Plaintext } from '../../keys';
import { plaintextLength } from './ciphertext';
import type { Item, SealedSecret } from './resource';

/** From 0.37, templates see the raw text of the other entries, and a sealed value wins over an entry of its name. */
export function sharesTemplateData(version: string | undefined): boolean {
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(version ?? '') ?? [];
  return major !== '0' || Number(minor) >= 37;
}

export function parseTemplate({ key, text = '' }: Item, version: string | undefined): Parsed {
  return parse(text, { dialect: controllerDialect(version), name: key });
}

/** What the templates can read. A sealed value that is not among `plaintexts` is hidden. */
export function templateContext(
  { sealed, templates }: SealedSecret,
  version: string | undefined,
  plaintexts: ReadonlyMap<string, Plaintext> = new Map(),
): Context {
  const context = new Map<string, Uint8Array | Hidden>();
  for (const { key, text } of sharesTemplateData(version) ? templates : []) {
    if (text !== undefined) context.set(key, Buffer.from(text));
  }
  for (const { key, ciphertext } of sealed) {
    context.set(
      key,
      plaintexts.get(key)?.bytes() ?? { hidden: true, length: ciphertext && plaintextLength(ciphertext) },
    );
  }
  return context;
}

export function renderTemplate(item: Item, version: string | undefined, context: Context): Rendered {
  const parsed = parseTemplate(item, version);
  return parsed.ok ? render(parsed.template, context) : parsed;
}

/** The keys of the templates that refer to `key`. */
export function readersOf(templates: readonly Item[], key: string, version: string | undefined): string[] {
  return templates.flatMap((item) => {
    const parsed = parseTemplate(item, version);
    return parsed.ok && keyReferences(parsed.template).some((reference) => reference.key === key) ? item.key : [];
  });
}

/** A template that renders as exactly this text. */
export function literalTemplate(text: string): string {
  return text.replace(/\{{2,}/g, '{{ "$&" }}');
}
