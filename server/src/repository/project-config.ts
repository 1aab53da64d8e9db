// `.keyloupe.yaml`. It is committed, so it holds nothing private and names no program or address.
import { type Document, entriesOf, itemsOf, type Node, nodeAt, textAt } from '../document';
import type { Recipient } from '../keys';
import { ancestors, dirname, isInside, relative, resolve } from '../paths';
import type { Shape } from '../schemes/shape';
import { compileGlob } from './glob';

export const PROJECT_CONFIG_NAME = '.keyloupe.yaml';
const RULE_LEVELS = ['error', 'warning', 'information', 'off'] as const;
type RuleLevel = (typeof RULE_LEVELS)[number];

const text = (doc: string): Shape => ({ doc, scalar: 'string' });
const path = text(
  'A glob, from the folder of this file, for the files that this entry applies to. The first match wins.',
);

export function projectConfigShape(rules: readonly { id: string; summary: string }[]): Shape {
  const levels = rules.map(({ id, summary }): [string, Shape] => [id, { doc: summary, scalar: RULE_LEVELS }]);
  return {
    doc: "Keyloupe's settings for this folder. They add to those above it, and the nearer file wins where both speak.",
    fields: {
      ignore: { doc: 'Files that are not checked.', items: text('A glob, from the folder of this file.') },
      rules: { doc: 'A level for each rule that should not have its default.', fields: Object.fromEntries(levels) },
      overrides: {
        doc: 'Other levels for some files. They win over rules.',
        items: {
          doc: 'The levels for one path.',
          fields: {
            path,
            rules: { doc: 'A level for each rule that differs here.', fields: Object.fromEntries(levels) },
          },
        },
      },
      recipients: {
        doc: 'Names to show for public keys.',
        values: text('An age recipient, a PGP fingerprint or a KMS key.'),
      },
      sealedSecrets: {
        doc: 'The certificate to seal with, by path.',
        items: {
          doc: 'One controller.',
          fields: {
            path,
            certificate: text("The controller's public certificate, as a file in this repository."),
            controllerVersion: text('The version whose template rules apply. The newest by default.'),
          },
        },
      },
      paas: {
        doc: 'The opr-paas public key to encrypt with, by path.',
        items: {
          doc: 'One operator.',
          fields: {
            path,
            publicKey: text("The operator's public key, as a file in this repository."),
            operatorVersion: text('The version whose inheritance rules apply. The newest by default.'),
          },
        },
      },
      external: {
        doc: 'Secrets that are made outside this repository.',
        items: text('NAMESPACE/NAME, where * stands for any.'),
      },
      sources: {
        doc: 'Flux sources that are this repository, where the files leave that open.',
        items: text('NAMESPACE/NAME.'),
      },
      clusters: {
        doc: 'The keys that each cluster holds.',
        items: {
          doc: 'One cluster.',
          fields: {
            path: text('The folder that the cluster syncs first.'),
            recipients: { doc: 'Its public keys.', items: text('A public key, or its name under recipients.') },
          },
        },
      },
    },
  };
}

/** The field of each section that names a public key's file. */
export const PUBLIC_KEY_FIELDS = { sealedSecrets: 'certificate', paas: 'publicKey' } as const;
export type KeySection = keyof typeof PUBLIC_KEY_FIELDS;

/** One item of a list in `.keyloupe.yaml`. */
export interface ConfigItem {
  readonly node: Node;
  readonly index: number;
  readonly document: Document;
  /** What its globs and paths count from. */
  readonly folder: string;
}

export interface ProjectConfig {
  /** The files that apply, the nearest first. */
  readonly documents: readonly Document[];
  /** The path of one that does not parse. */
  readonly broken?: string;
  isIgnored(path: string): boolean;
  /** The level that is set for each rule in a file. */
  levelsFor(path: string): ReadonlyMap<string, RuleLevel | undefined>;
  /** The name given to a public key, or else the key itself, shortened if it is long. */
  labelOf(recipient: Pick<Recipient, 'type' | 'id'>): string;
  keyNamed(name: string): string | undefined;
  /** The items of one list in all the files, the nearest file's first. */
  listed(section: string): readonly ConfigItem[];
  /** Of each file, the first entry of a section whose `path` matches. */
  entriesFor(section: KeySection, path: string): readonly ConfigItem[];
  /** A field of the nearest such entry that has it. */
  settingFor(section: KeySection, field: string, path: string): string | undefined;
  /** The certificate or public key that is named for a path, and the entry that names it. */
  publicKeyFor(section: KeySection, path: string): { readonly file: string; readonly entry: ConfigItem } | undefined;
  /** All that are named, for any path. */
  publicKeyFiles(): string[];
}

export function projectConfig(documents: readonly Document[]): ProjectConfig {
  const ignored = documents
    .flatMap((document) => itemsIn(document, 'ignore'))
    .map(({ folder, node }) => globMatcher(folder, textAt(node)));
  const named = documents.toReversed().flatMap(({ roots }) => entriesOf(nodeAt(roots[0], 'recipients')));
  const names = new Map(named.map(({ key, value }) => [publicKeyId(textAt(value)), key.value]));
  const nearest = (...path: string[]): string | undefined =>
    documents.map(({ roots }) => textAt(roots[0], ...path)).find(Boolean);
  const listed = (section: string): ConfigItem[] => documents.flatMap((document) => itemsIn(document, section));
  const entriesFor: ProjectConfig['entriesFor'] = (section, file) =>
    documents.flatMap((document) => itemsIn(document, section).find((item) => appliesTo(item, file)) ?? []);
  const entryWith = (section: KeySection, field: string, file: string): ConfigItem | undefined =>
    entriesFor(section, file).find(({ node }) => textAt(node, field));
  return {
    documents,
    broken: documents.find(({ problems }) => problems.length > 0)?.path,
    isIgnored: (file) => ignored.some((matches) => matches(file)),
    levelsFor(file) {
      const holders = documents.flatMap((document) => [
        ...itemsIn(document, 'overrides')
          .filter((item) => appliesTo(item, file))
          .map(({ node }) => node),
        document.roots[0],
      ]);
      const named = holders.toReversed().flatMap((holder) => entriesOf(nodeAt(holder, 'rules')));
      const levelOf = (node: Node): RuleLevel | undefined => RULE_LEVELS.find((level) => level === textAt(node));
      return new Map(named.filter(({ value }) => textAt(value)).map(({ key, value }) => [key.value, levelOf(value)]));
    },
    labelOf: ({ type, id }) => names.get(publicKeyId(id)) ?? (type === 'age' ? shorten(id) : `${type} ${id}`),
    keyNamed: (name) => nearest('recipients', name),
    listed,
    entriesFor,
    settingFor: (section, field, file) => textAt(entryWith(section, field, file)?.node, field),
    publicKeyFiles: () =>
      Object.entries(PUBLIC_KEY_FIELDS).flatMap(([section, field]) =>
        listed(section).map(({ folder, node }) => resolve(folder, textAt(node, field) ?? '')),
      ),
    publicKeyFor(section, file) {
      const field = PUBLIC_KEY_FIELDS[section];
      const entry = entryWith(section, field, file);
      return entry && { entry, file: resolve(entry.folder, textAt(entry.node, field) ?? '') };
    },
  };
}

function itemsIn(document: Document, section: string): ConfigItem[] {
  const folder = dirname(document.path);
  return itemsOf(nodeAt(document.roots[0], section)).map((node, index) => ({ node, index, document, folder }));
}

function appliesTo({ folder, node }: ConfigItem, file: string): boolean {
  return globMatcher(folder, textAt(node, 'path') ?? '**')(file);
}

function shorten(key: string): string {
  return key.length > 90 ? `${key.slice(0, 24)}…${key.slice(-12)}` : key;
}

/** The same for every spelling of one key. */
export function publicKeyId(key = ''): string {
  return key
    .replace(/^(ssh-\S+ \S+).*/s, '$1')
    .replaceAll(' ', '')
    .toLowerCase();
}

/** A glob that matches a folder matches all that is in it. */
function globMatcher(folder: string, glob: string | undefined): (path: string) => boolean {
  const matches = compileGlob(glob?.replace(/^\.?\/|\/$/g, '') ?? '');
  return (file) =>
    [...ancestors(file)].some((part) => part !== folder && isInside(folder, part) && matches(relative(folder, part)));
}
