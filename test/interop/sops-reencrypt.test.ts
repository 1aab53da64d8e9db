import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyEdits, entriesOf, leavesOf, lineStart, parse, setValue, typeOf } from '../../server/src/document';
import { Plaintext } from '../../server/src/keys';
import { decryptDocument, openFile, sopsFilesIn } from '../../server/src/schemes/sops';
import { reencrypt } from '../../server/src/schemes/sops/reencrypt';
import { sopsConfig } from '../support/keys';
import { runs } from '../support/runs';
import { realSops } from '../support/sops';
import { describeWith } from '../support/tools';
import { changedLines, encrypted, testWorkspace } from '../support/workspace';
import { binaryFiles, commentRules, dotenvFiles, iniFiles, jsonFiles, keyRules, yamlFiles } from './sops-documents';

const NOW = new Date('2031-01-02T03:04:05Z');
const { keyring } = testWorkspace().workspace;

async function opened(name, text) {
  const document = parse(name, text);
  const { open } = await openFile(sopsFilesIn(document)[0], keyring.ready);
  return { open, plain: decryptDocument(document, [open]) };
}

function valuesOf(name, text) {
  const document = parse(name, text);
  return leavesOf(document).map(({ root, path, scalar }) => {
    const { type, value } = typeOf(scalar, document.format);
    return [root, ...path, type === 'int' || type === 'float' ? Number(value) + 0 : value];
  });
}

const ciphertexts = (text) => text.replace(/^.*\bmac"? *[:=].*$|^sops_mac=.*$/gm, '').match(/ENC\[[^\]]*\]/g) ?? [];

const CASES = [
  ['YAML', 'a.yaml', yamlFiles(), keyRules, 50],
  ['YAML under a comment selector', 'a.yaml', yamlFiles({ listComments: false }), commentRules, 20],
  ['JSON', 'a.json', jsonFiles, keyRules, 15],
  ['dotenv', 'a.env', dotenvFiles, keyRules, 15],
  ['INI', 'a.ini', iniFiles, keyRules, 15],
];

/** A file that sops or we encrypted, open. */
async function prepare(sops, name, source, rule, bySops) {
  // sops prints a value that starts with a tab and holds a line break as YAML that is not valid.
  fc.pre(!source.includes('"\\t'));
  const theirs = sops.encrypt(name, source, sopsConfig(rule)).stdout;
  fc.pre(/ENC\[.*type:(?!comment)/.test(ciphertexts(theirs).join('\n')));
  const before = bySops ? theirs : await encrypted(source, { name, rule });
  const { open, plain } = await opened(name, before);
  return { before, open, view: parse(name, plain.text()) };
}

function expectSopsReads(sops, name, text, plain) {
  const result = sops.decrypt(name, text);
  expect(result.status, result.stderr).toBe(0);
  expect(result.stdout).not.toContain('ENC[');
  expect(valuesOf(name, result.stdout)).toEqual(valuesOf(name, plain));
}

describeWith(['sops'], 'edited plaintext, encrypted again', () => {
  it.each(CASES)('changes three lines for one value: %s', async (_, name, files, rules, count) => {
    const sops = realSops();
    const property = fc.asyncProperty(files, rules, fc.boolean(), fc.nat(), async (source, rule, bySops, pick) => {
      const { before, open, view } = await prepare(sops, name, source, rule, bySops);
      expect(reencrypt(open, view.text, NOW)).toBe(open.file.document);

      const targets = leavesOf(view).filter(({ scalar }) => scalar.value !== '');
      const target = targets[pick % targets.length];
      const edited = applyEdits(view.text, setValue(view, target, 'an-edited-value'));
      const after = reencrypt(open, edited, NOW).text;
      if (!/[|>]/.test(view.text[target.scalar.span.start]) && !target.scalar.value.includes('\n')) {
        expect(changedLines(before, after).length).toBeLessThanOrEqual(1 + 2 * view.roots.length);
      }
      expect(ciphertexts(before).filter((one) => !after.includes(one)).length).toBeLessThanOrEqual(1);
      expectSopsReads(sops, name, after, edited);
    });
    await fc.assert(property, runs(count));
  });

  it.each([CASES[0], CASES[3], CASES[4]])('keeps ciphertext when lines move: %s', async (_, name, files, rules) => {
    const sops = realSops();
    const property = fc.asyncProperty(files, rules, fc.boolean(), async (source, rule, bySops) => {
      const { before, open, view } = await prepare(sops, name, source, rule, bySops);
      const starts = entriesOf(view.roots.at(-1)).map(({ key }) => lineStart(view.text, key.span.start));
      const [first, last] = [starts[view.format === 'ini' ? starts.length - 2 : 0], starts.at(-1)];
      fc.pre(starts.length > 1);
      const edited = view.text.slice(0, first) + view.text.slice(last) + view.text.slice(first, last);
      let after;
      try {
        after = reencrypt(open, edited, NOW).text;
      } catch (error) {
        // A comment at the seam can end up under another key.
        fc.pre(!/encrypted comment would be readable/.test(error.message));
        throw error;
      }
      const values = ciphertexts(before).filter((one) => !one.endsWith('comment]'));
      expect(values.filter((one) => !after.includes(one))).toEqual([]);
      expectSopsReads(sops, name, after, edited);
    });
    await fc.assert(property, runs(15));
  });

  it('binary', async () => {
    const sops = realSops();
    const property = fc.asyncProperty(binaryFiles, binaryFiles, async (bytes, others) => {
      const before = sops.encrypt('a.bin', bytes, sopsConfig('')).stdout;
      const { open, plain } = await opened('a.bin', before);
      expect(reencrypt(open, plain, NOW)).toBe(open.file.document);
      fc.pre(!bytes.equals(others));
      const after = reencrypt(open, new Plaintext(others), NOW).text;
      expect(changedLines(before, after)).toHaveLength(3);
      expect(sops.decrypt('a.bin', after).bytes).toEqual(others);
    });
    await fc.assert(property, runs(10));
  });
});
