// Every function that a template can name.
import { builtins } from './builtins';
import { cases } from './cases';
import { defaults } from './defaults';
import { define, type Definition, type SprigVersion } from './define';
import { dicts } from './dicts';
import { encodings } from './encodings';
import { hashes } from './hashes';
import { json } from './json';
import { lists } from './lists';
import { maths } from './maths';
import { paths } from './paths';
import { reflection } from './reflection';
import { regularExpressions } from './regular-expressions';
import { strings } from './strings';
import { urls } from './urls';
import { withoutPreview } from './without-preview';

const families = [
  cases,
  defaults,
  dicts,
  encodings,
  hashes,
  json,
  lists,
  maths,
  paths,
  reflection,
  regularExpressions,
  strings,
  urls,
  withoutPreview,
];
const plain = new Map(Object.entries(builtins));
const withSprig = new Map([builtins, ...families].flatMap((family) => Object.entries(family)));
const unlisted = define(['arguments ...any'], 'any');

export function functionNames(sprig: SprigVersion): string[] {
  return [...(sprig === 'none' ? plain : withSprig).keys()].filter((name) => name !== 'sha512sum' || sprig === '3.3');
}

export function definitionOf(name: string, sprig: SprigVersion): Definition {
  return (sprig === 'none' ? plain : withSprig).get(name) ?? unlisted;
}
