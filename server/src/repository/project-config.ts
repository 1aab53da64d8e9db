// `.keyloupe.yaml`. It is committed, so it holds nothing private and names no program or address.
import { type Document, entriesOf, itemsOf, type Node, nodeAt, textAt } from '../document';
import type { Recipient } from '../keys';
import { ancestors, dirname, isInside, relative } from '../paths';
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
    doc: "Keyloupe's settings for this repository.",
    fields: {
      ignore: { doc: 'Files that are not checked.', items: text('A glob, from the folder of this file.') },
      rules: { doc: 'A level for each rule that should not have its default.', fields: Object.fromEntries(levels) },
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

export interface ProjectConfig {
  /** What its globs and paths count from. */
  readonly folder: string;
  readonly root: Node | undefined;
  /** The file's path, when it does not parse. */
  readonly broken?: string;
  isIgnored(path: string): boolean;
  levelOf(rule: string): RuleLevel | undefined;
  /** The name given to a public key, or else the key itself, shortened if it is long. */
  labelOf(recipient: Pick<Recipient, 'type' | 'id'>): string;
  /** The first entry of a section whose `path` matches. */
  entryFor(section: 'sealedSecrets' | 'paas', path: string): Node | undefined;
}

export function readProjectConfig(document: Document): ProjectConfig {
  const { path, roots, problems } = document;
  return { ...configAt(dirname(path), roots[0]), broken: problems.length > 0 ? path : undefined };
}

export function emptyProjectConfig(folder: string): ProjectConfig {
  return configAt(folder, undefined);
}

function configAt(folder: string, root: Node | undefined): ProjectConfig {
  const ignored = itemsOf(nodeAt(root, 'ignore')).map((item) => globMatcher(folder, textAt(item)));
  const names = new Map(
    entriesOf(nodeAt(root, 'recipients')).map(({ key, value }) => [publicKeyId(textAt(value)), key.value]),
  );
  return {
    folder,
    root,
    isIgnored: (file) => ignored.some((matches) => matches(file)),
    levelOf: (rule) => RULE_LEVELS.find((level) => level === textAt(root, 'rules', rule)),
    labelOf: ({ type, id }) => names.get(publicKeyId(id)) ?? (type === 'age' ? shorten(id) : `${type} ${id}`),
    entryFor: (section, file) =>
      itemsOf(nodeAt(root, section)).find((entry) => globMatcher(folder, textAt(entry, 'path') ?? '**')(file)),
  };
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
