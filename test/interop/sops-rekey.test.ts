import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from '../../server/src/document';
import { ageRecipient, openFile, openWith, sopsFilesIn } from '../../server/src/schemes/sops';
import { decryptComment } from '../../server/src/schemes/sops/open';
import { keyChange, rekeyFile } from '../../server/src/schemes/sops/rekey';
import { myKey, newAgeKey, otherKey, sopsConfig } from '../support/keys';
import { runs } from '../support/runs';
import { realSops } from '../support/sops';
import { describeWith } from '../support/tools';
import { testWorkspace } from '../support/workspace';
import { dotenvFiles, iniFiles, jsonFiles, keyRules, yamlFiles } from './sops-documents';

const third = await newAgeKey();
const fourth = await newAgeKey();

const FILES = {
  'a.yaml': '# top\na: one # beside\nlist:\n  # in a list\n  - 2\n  - true\n---\nb:\n  # inner\n  c: 1.5\n',
  'a.json': '{"a": "one", "b": [2, true]}\n',
  'a.env': '# top\nA=one\nB=two\n',
  'a.ini': '; top\n[s]\n; above\na = one\n',
  'a.bin': 'any\x00bytes',
};

const groupsOf = (groups, threshold = groups.length) => ({
  groups: groups.map((group) => group.map(({ recipient }) => ageRecipient(recipient))),
  threshold,
});

const groupConfig = (groups, threshold) =>
  JSON.stringify({
    creation_rules: [
      { shamir_threshold: threshold, key_groups: groups.map((group) => ({ age: group.map((key) => key.recipient) })) },
    ],
  });

async function rekey(name, text, wanted, { rotate = false, holding = [myKey] } = {}) {
  const environment = { SOPS_AGE_KEY: holding.map(({ identity }) => identity).join('\n') };
  const keys = testWorkspace({}, { environment }).workspace.keyring.interactive;
  const [file] = sopsFilesIn(parse(name, text));
  const { open } = await openFile(file, keys);
  const result = await rekeyFile(open, wanted, { keys, rotate, now: new Date() });
  return { text: result.text, oldKey: open.key, change: keyChange(file, wanted) };
}

function openedBy(holders, name, text) {
  const { status, stdout, stderr } = realSops({
    env: { SOPS_AGE_KEY: holders.map(({ identity }) => identity).join('\n') },
  }).decrypt(name, text);
  return status === 0 ? stdout + stderr : undefined;
}

function expectClosedTo(oldKey, name, text) {
  const [file] = sopsFilesIn(parse(name, text));
  const encrypted = file.leaves.filter(({ selected, state }) => selected && state === 'encrypted');
  expect(openWith(file, oldKey).damaged).toEqual(encrypted);
  expect(file.comments.filter((comment) => decryptComment(comment, oldKey))).toEqual([]);
}

function expectOnlyAddedLines(before, after) {
  const lines = after.split('\n').map((line) => line.replace(/,$/, ''));
  let position = 0;
  for (const line of before.split('\n')) {
    position = lines.indexOf(line.replace(/,$/, ''), position) + 1;
    expect(position, line).toBeGreaterThan(0);
  }
}

describeWith(['sops'], 'new key groups for a file that sops wrote', () => {
  const both = sopsConfig('', [myKey.recipient, otherKey.recipient]);

  it.each(Object.entries(FILES))('only adds lines to %s for new recipients', async (name, plain) => {
    const before = realSops().encrypt(name, plain, sopsConfig('')).stdout;
    const { text, change } = await rekey(name, before, groupsOf([[third, myKey, otherKey]]));
    expect(change).toBe('add');
    expectOnlyAddedLines(before, text);
    expect(text.split(third.recipient).length - 1).toBe(name === 'a.yaml' ? 2 : 1);
    const expected = openedBy([myKey], name, before);
    for (const key of [myKey, otherKey, third]) expect(openedBy([key], name, text)).toBe(expected);
  });

  it.each(Object.entries(FILES))('gives %s a new data key when a recipient leaves', async (name, plain) => {
    const before = realSops().encrypt(name, plain, both).stdout;
    const { text, oldKey, change } = await rekey(name, before, groupsOf([[myKey]]));
    expect(change).toBe('rotate');
    expect(text).not.toContain(otherKey.recipient);
    expect(openedBy([otherKey], name, text)).toBeUndefined();
    expect(openedBy([myKey], name, text)).toBe(openedBy([otherKey], name, before));
    expectClosedTo(oldKey, name, text);
  });

  it.each(Object.entries(FILES))('moves %s into key groups, within them and out again', async (name, plain) => {
    const flat = realSops().encrypt(name, plain, both).stdout;
    const expected = openedBy([myKey], name, flat);
    const holding = [myKey, otherKey];
    const split = await rekey(name, flat, groupsOf([[myKey], [otherKey], [third]], 2));
    expectClosedTo(split.oldKey, name, split.text);
    expect(openedBy([myKey], name, split.text)).toBeUndefined();
    expect(openedBy([myKey, third], name, split.text)).toBe(expected);

    const stricter = await rekey(name, split.text, groupsOf([[myKey], [otherKey], [third]], 3), { holding });
    expect(stricter.change).toBe('rotate');
    expect(openedBy([myKey, third], name, stricter.text)).toBeUndefined();

    const joined = await rekey(name, split.text, groupsOf([[fourth]]), { holding });
    expect(joined.text).not.toMatch(/key_groups|shamir/);
    expect(openedBy([fourth], name, joined.text)).toBe(expected);
  });

  it.each(['a.yaml', 'a.env'])('adds to a key group of %s and keeps the values', async (name) => {
    const before = realSops().encrypt(name, FILES[name], groupConfig([[myKey], [otherKey], [third]], 2)).stdout;
    const holding = [myKey, otherKey];
    const expected = openedBy(holding, name, before);
    const own = await rekey(name, before, groupsOf([[third], [myKey, fourth], [otherKey]], 2), { holding });
    expectOnlyAddedLines(before, own.text);
    expect(openedBy([fourth, third], name, own.text)).toBe(expected);

    const foreign = await rekey(name, before, groupsOf([[myKey], [otherKey], [third, fourth]], 2), { holding });
    expect(foreign.text.match(/ENC\[.*\]/g)).toEqual(before.match(/ENC\[.*\]/g));
    expect(openedBy([fourth, myKey], name, foreign.text)).toBe(expected);
  });

  it.each([
    ['CRLF', 'a.yaml', (text) => text.replaceAll('\n', '\r\n')],
    [
      'the empty lists of older releases',
      'a.yaml',
      (text) => text.replaceAll('sops:\n', 'sops:\n    kms: []\n    pgp: []\n'),
    ],
    ['one line', 'a.json', (text) => JSON.stringify(JSON.parse(text))],
    [
      'its keys last and no final line break',
      'a.env',
      (text) => text.replace(/((?:sops_age.*\n)+)([^]*)/, '$2$1').trimEnd(),
    ],
  ])('adds and removes in a file with %s', async (_, name, restyle) => {
    const before = restyle(realSops().encrypt(name, FILES[name], both).stdout);
    const expected = openedBy([myKey], name, before);
    expect(expected).toContain('one');
    const added = await rekey(name, before, groupsOf([[myKey, otherKey, third]]));
    expect(openedBy([third], name, added.text)).toBe(expected);
    const { text } = await rekey(name, added.text, groupsOf([[third]]));
    expect([openedBy([third], name, text), openedBy([myKey], name, text)]).toEqual([expected, undefined]);
    expect(/(?<!\r)\n/.test(text)).toBe(/(?<!\r)\n/.test(before));
  });

  it('sees a recipient that only a later document names', async () => {
    const before = realSops().encrypt('a.yaml', FILES['a.yaml'], sopsConfig('')).stdout;
    const wider = (await rekey('a.yaml', before, groupsOf([[myKey, otherKey]]))).text;
    const mixed = `${before.split('\n---\n')[0]}\n---\n${wider.split('\n---\n')[1]}`;
    const { text, change } = await rekey('a.yaml', mixed, groupsOf([[myKey]]));
    expect([change, text.includes(otherKey.recipient)]).toEqual(['rotate', false]);
  });

  it('leaves a file alone whose MAC does not fit', async () => {
    const signed = realSops().encrypt('a.yaml', 'name: a\ndata:\n  b: c\n').stdout;
    for (const wanted of [groupsOf([[myKey, otherKey]]), groupsOf([[otherKey]])]) {
      await expect(rekey('a.yaml', signed.replace('name: a', 'name: b'), wanted)).rejects.toThrow(/MAC/);
    }
  });

  it.each([
    ['a.yaml', yamlFiles(), 40],
    ['a.json', jsonFiles, 10],
    ['a.env', dotenvFiles, 10],
    ['a.ini', iniFiles, 15],
  ])('keeps what sops reads from any %s through a rotation', async (name, files, count) => {
    const sops = realSops();
    const property = fc.asyncProperty(files, keyRules, async (plain, rule) => {
      const before = sops.encrypt(name, plain, sopsConfig(rule)).stdout;
      const expected = sops.decrypt(name, before);
      fc.pre(expected.status === 0);
      const { text, oldKey } = await rekey(name, before, groupsOf([[myKey]]), { rotate: true });
      expectClosedTo(oldKey, name, text);
      expect(sops.decrypt(name, text).stdout).toBe(expected.stdout);
    });
    await fc.assert(property, runs(count));
  });
});
