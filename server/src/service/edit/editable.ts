// Which values a text editor can hold, and how it should colour them.
import type { Format } from '../../document';
import type { Plaintext } from '../../keys';
import type { EditLanguage } from '../../protocol';

const SUFFIXES: readonly (readonly [RegExp, EditLanguage])[] = [
  [/(\.ya?ml|kubeconfig)$/, 'yaml'],
  [/\.(json|dockerconfigjson|dockercfg)$/, 'json'],
  [/\.env$/, 'dotenv'],
  [/\.(ini|cfg|cnf|conf|properties|toml)$/, 'ini'],
  [/\.xml$/, 'xml'],
  [/\.(sh|bash)$/, 'shell'],
  [/\.sql$/, 'sql'],
];

/** Undefined for binary data. */
export function editableText(value: Plaintext): string | undefined {
  const text = value.text();
  // eslint-disable-next-line no-control-regex
  return text === undefined || /[\0-\x08\x0e-\x1a\x1c-\x1f]/.test(text) ? undefined : text;
}

/** `name` is the key of a single value, or the file's. */
export function languageOf(format: Format, name: string): EditLanguage {
  if (format !== 'binary') return format;
  const bare = name.toLowerCase().replace(/\.(enc|sops)$/, '');
  return SUFFIXES.find(([suffix]) => suffix.test(bare))?.[1] ?? 'text';
}
