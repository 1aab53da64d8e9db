import { decode, encode, isSpace, type Bytes } from '../bytes';
import { unmodelled } from '../runtime/faults';
import { define, type Definition, type Family } from './define';

/** Go maps one character to one; JavaScript sometimes makes several, and then Go's answer is not at hand. */
function single(mapped: string): string {
  return [...mapped].length === 1 ? mapped : unmodelled();
}

const lower = (character: string): string => single(character.toLowerCase());
const upper = (character: string): string => (character === 'ß' ? character : single(character.toUpperCase()));

/** Title case differs from upper case for Latin digraphs and Georgian. */
function title(character: string): string {
  return /[\u01c4-\u01cc\u01f1-\u01f3\p{Script=Georgian}]/u.test(character) ? unmodelled() : upper(character);
}

const startsTitle = (previous: string): boolean => (previous < '\x80' ? /\W/.test(previous) : isSpace(previous));

function swap(character: string, previous: string): string {
  if (/[\p{Lu}\p{Lt}]/u.test(character)) return lower(character);
  if (!/\p{Ll}/u.test(character)) return character;
  return isSpace(previous) ? title(character) : upper(character);
}

function eachCharacter(change: (character: string, previous: string) => string): Definition {
  return define(['text string'], 'string', (text) =>
    encode([...decode(text)].map((character, n, all) => change(character, all[n - 1] ?? ' ')).join('')),
  );
}

/** Only words of ASCII letters are modelled: Sprig has intricate rules for digits and punctuation. */
function joinWords(text: Bytes, connector: string): Bytes {
  if (/[^a-zA-Z_ -]/.test(text)) unmodelled();
  return text.replace(/[_ -]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, connector).toLowerCase();
}

function camelCase(text: Bytes, capitalFirst: boolean): Bytes {
  if (!/^(?:[A-Z]?[a-z\d]+(?:[_ -][A-Z]?[a-z\d]+)*)?$/.test(text)) unmodelled();
  const joined = text.replace(/[_ -](.)/g, (_, letter: string) => letter.toUpperCase());
  return joined.replace(/^./, capitalFirst ? upper : lower);
}

export const cases: Family = {
  upper: eachCharacter(upper),
  lower: eachCharacter(lower),
  title: eachCharacter((character, previous) => (startsTitle(previous) ? title(character) : character)),
  untitle: eachCharacter((character, previous) => (isSpace(previous) ? lower(character) : character)),
  swapcase: eachCharacter(swap),
  snakecase: define(['text string'], 'string', (text) => joinWords(text, '_')),
  kebabcase: define(['text string'], 'string', (text) => joinWords(text, '-')),
  // The releases with Sprig 3.2 were built with a string library that leaves the first word in lower case.
  camelcase: define(['text string'], 'string', (text, { sprig }) => camelCase(text, sprig !== '3.2')),
};
