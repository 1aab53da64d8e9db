// The parsers that have no fuzzer beside their own tests. ENC values, templates, key paths and YAML do.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyEdits, leavesOf, parse, setValue, textAt } from '../../server/src/document';
import { decodeText, encodeText } from '../../server/src/encoding';
import { parseKeys, Plaintext } from '../../server/src/keys';
import { trackedFiles } from '../../server/src/repository/git-index';
import { decodeCiphertext, decryptFor, traceName } from '../../server/src/schemes/paas';
import { openBlock, openBody, readCiphertext } from '../../server/src/schemes/sealed/ciphertext';
import { UserError } from '../../server/src/user-error';
import { memoryHost } from '../support/memory-host';
import { cipher, small, sshKey } from '../support/paas';
import { runs } from '../support/runs';
import { controller } from '../support/sealed';
import { scratchFolder } from '../support/tools';
import { PASSWORD } from './support';

/** `bytes` with a few stretches replaced, removed or added, and perhaps cut short. */
const damaged = (bytes) =>
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(bytes.length), fc.nat(3), fc.uint8Array({ maxLength: 3 })), { maxLength: 3 }),
      fc.oneof(fc.constant(Infinity), fc.constant(Infinity), fc.nat(bytes.length)),
    )
    .map(([changes, length]) => {
      const change = (all, [at, removed, added]) =>
        Buffer.concat([all.subarray(0, at), added, all.subarray(at + removed)]);
      return changes.reduce(change, bytes).subarray(0, length);
    });

const syntax = fc.string({
  unit: fc.constantFrom(...'ab =:#;[]"\'`\\\n\n\r\t\x85🔑', '"""', '\\n', '\r\n', 'a=b\n', '[s]\n'),
  maxLength: 30,
});

it.each(['a.env', 'a.ini'])('any text in %s gives spans inside it, and no failure of the parser', (name) => {
  fc.assert(
    fc.property(syntax, (text) => {
      const document = parse(name, text);
      const parts = [
        ...document.problems,
        ...document.comments,
        ...[...leavesOf(document)].map(({ scalar }) => scalar),
      ];
      expect(parts.filter(({ span }) => span.start < 0 || span.end < span.start || span.end > text.length)).toEqual([]);
      expect(document.problems.filter(({ message }) => message.includes('cannot be parsed'))).toEqual([]);
    }),
    runs(1000),
  );
});

it.each([
  ['a.env', 'a=1\nb=2\n', ['a'], ['b']],
  ['a.env', 'a=1\r\nb=2\r\n', ['a'], ['b']],
  ['a.env', 'a=1\nb=2\nsops_lastmodified=2031-04-05T06:07:08Z\n', ['a'], ['b']],
  ['a.ini', '[s]\na = 1\nb = 2\n', ['s', 'a'], ['s', 'b']],
])('any value set in %s %j is read back, or is refused', (name, text, path, neighbour) => {
  fc.assert(
    fc.property(syntax, (value) => {
      let edits;
      try {
        edits = setValue(parse(name, text), { root: 0, path }, value);
      } catch (error) {
        return void expect(error).toBeInstanceOf(UserError);
      }
      const { roots, problems } = parse(name, applyEdits(text, edits));
      expect([problems, textAt(roots[0], ...path), textAt(roots[0], ...neighbour)]).toEqual([[], value, '2']);
    }),
    runs(1000),
  );
});

it.each([
  ['a.env', 'a=1', ['a']],
  ['a.ini', 'a = 1', ['DEFAULT', 'a']],
])('a CR is refused in %s when it has no line feed', (name, text, path) => {
  expect(() => setValue(parse(name, text), { root: 0, path }, 'x\ry')).toThrow(/would read as a line ending/);
});

it('any bytes are written back as they were read', () => {
  const marks = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf]);
  fc.assert(
    fc.property(marks, fc.uint8Array(), (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      expect(encodeText(decodeText(bytes)).equals(bytes)).toBe(true);
    }),
    runs(1000),
  );
});

it('a sealed value opens only when it is whole', () => {
  const sound = Buffer.from(controller.seal(PASSWORD), 'base64');
  fc.assert(
    fc.property(damaged(sound), (bytes) => {
      const ciphertext = readCiphertext(bytes.toString('base64'));
      const key = ciphertext && openBlock(ciphertext, controller.privateKey, 'shop/db');
      expect(key && openBody(ciphertext, key)?.text()).toBe(bytes.equals(sound) ? PASSWORD : undefined);
    }),
    runs(200),
  );
});

it('a Paas value opens only when it is whole', () => {
  const sound = Buffer.from(cipher(PASSWORD), 'base64');
  fc.assert(
    fc.property(damaged(sound), (bytes) => {
      fc.pre(bytes.length > 0);
      const ciphertext = decodeCiphertext(bytes.toString('base64'));
      expect(() => traceName(small.key, ciphertext)).not.toThrow();
      expect(decryptFor(small.key, 'my-paas', ciphertext)?.text()).toBe(bytes.equals(sound) ? PASSWORD : undefined);
    }),
    runs(200),
  );
});

it.each([
  ['Ed25519', []],
  ['RSA', ['-t', 'rsa', '-b', '2048']],
  ['locked', ['-N', 'passphrase']],
])('a damaged %s OpenSSH key gives one key or one problem', async (_, flags) => {
  const [head, body] = /^.*\n([^-]*)/.exec(sshKey(...flags).text);
  await fc.assert(
    fc.asyncProperty(damaged(Buffer.from(body, 'base64')), async (bytes) => {
      const text = head.replace(body, bytes.toString('base64'));
      const { keys, problems, locked = [] } = await parseKeys(new Plaintext(text));
      expect([...keys, ...problems, ...locked]).toHaveLength(1);
    }),
    runs(200),
  );
});

it.each(['2', '4'])('a damaged git index of version %s names nothing outside the repository', (version) => {
  const folder = scratchFolder({ 'a.yaml': '', 'apps/größe.yaml': '', 'apps/shop/db.yaml': '' });
  for (const args of ['init -q', 'add .', `update-index --index-version ${version}`])
    execFileSync('git', args.split(' '), { cwd: folder });
  const sound = readFileSync(join(folder, '.git/index'));
  const namesIn = (bytes) => trackedFiles(memoryHost({ '/repo/.git/index': bytes }), '/repo');
  expect(namesIn(sound)).toEqual(['/repo/a.yaml', '/repo/apps/größe.yaml', '/repo/apps/shop/db.yaml']);
  fc.assert(
    fc.property(damaged(sound), (bytes) => namesIn(bytes).every((path) => /^\/repo(\/|$)/.test(path))),
    runs(1000),
  );
});
