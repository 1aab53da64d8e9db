// Real sops judges how each format is read.
import { join } from 'node:path';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import { expect, it } from 'vitest';
import { leavesOf, parse, renderFile } from '../../server/src/document';
import { sopsConfig } from '../support/keys';
import { realSops } from '../support/sops';
import { describeWith, runTool, scratchFolder } from '../support/tools';
import { secret, testWorkspace } from '../support/workspace';

const recipient = await identityToRecipient(await generateIdentity());

const valuesOf = (document) =>
  leavesOf(document)
    .filter(({ path }) => path[0] !== 'sops')
    .map(({ path, scalar }) => [...path, scalar.value]);

/** With nothing selected for encryption, sops prints what it read. Undefined when it refuses the file. */
function readBySops(name, text) {
  const file = join(scratchFolder({ [name]: text }), name);
  const options = ['--age', recipient, '--unencrypted-regex', '.*', '--output-type', 'json'];
  const { status, stdout } = runTool('sops', ['encrypt', ...options, file]);
  return status === 0 ? valuesOf(parse('read.json', stdout)) : undefined;
}

function expectSameReading(name, text) {
  const document = parse(name, text);
  expect(document.problems).toEqual([]);
  expect(valuesOf(document)).toEqual(readBySops(name, text));
}

describeWith(['sops'], 'reading as sops does', () => {
  it.each([
    'a:\n  b: [\n    x\n]\nc: z\n',
    'a:\n  b: {\n  k: v,\nl: w}\n',
    'a: [\n\tx\n]\n',
    'a: [x\nz]\n',
    'a: [-, x, -]\n',
    'a:\n  b: "x\ny"\nc: z\n',
    "a:\n  - 'x\n\n\ty\n'\n",
    'a: "x"#c\nb: [x,#c\n z]#c\nd: |#c\n  x\n',
    'a: "\\\' \\x41\\N\\\n\n  z"\n',
    'a:\n#c\n  x\nb:\n\n#c\n  x\nd: z\n',
    'a: !!omap [k: v]\nb: !!set {k: v}\n',
    'a: &n {k: v}\nb:\n  !!merge <<: *n\n',
    'a: >\n  x\n  z\n\n   deep\n  z\nb: |+\n  x\n\nc: |2-\n   x\n',
    'a: |\n  no line break',
    'a: |\r\n  x\r\n  z\r\n',
    'a: |\r  x\r  z\rb: "p\r  q"\r# c\rc: z\r',
    'a: x\rb: |\n  x\r  z\r\r\nc: "p\rq"\r\r\n',
    'a: x\x85b: "p\x85q"\n',
    'a: x\u2028\nb: "p\u2028q" # c\u2029d: z\n',
    'a:\n|\n  text\nx:\n  a:\n  >-\n    some\n    text\n  b: z\n',
    'a:\n\n|2\n   t\n"b#c": &n\n|\n t\nx:\n-\n|\n t\n- a:\n  |\n   t\n',
  ])('YAML %j', (text) => {
    expectSameReading('a.yaml', text);
    // A directive makes the scanner leave it to the other parser.
    expectSameReading('a.yaml', `%YAML 1.1\n---\n${text}`);
  });

  it.each([
    'top = 1\n[ a ]\nk: "x" ; c\nl = \'y\'\nm = "a;b"\nn = "a\\"b"\no = "\n[b] x]\n"a=b" = 1\n`c` x = 2\n',
    'k = a\\\n  b\nl = a\\\n\nm = a\\ ;c\nn = a ;c\\\no = 1\np = a\\\n',
    'k = `a`b`\nl = """a\r\nb""" x\nm = ``\nn = """a\nb"""c""" #"""\no =\n  p = %(k)s\n',
    '[a]\n- = x\n- = y\n[b]\n- = z\n[a]\nk = \xa0a\x85\nl = \ufeffa\r\n',
  ])('INI %j', (text) => expectSameReading('a.ini', text));

  it('dotenv', () => expectSameReading('a.env', '# c\nexport A="x" # c\n\nB= a\\nb\\\\n \nB==\n=1\nC\\n='));

  it.each(['yaml', 'json', 'dotenv', 'ini'])('what we write as %s', (format) => {
    const values = [
      '',
      ' x ',
      'a\nb\n',
      '\n',
      '0123',
      'no',
      '"q"',
      "'",
      '`',
      'a;#b',
      'a: b',
      'x\\',
      '\x85\x7f\u2028',
      '🔑',
    ];
    const pairs = values.map((value, at) => [`k${at}`, value]);
    const section = format === 'ini' ? ['s'] : [];
    const text = renderFile(format === 'ini' ? new Map([['s', new Map(pairs)]]) : new Map(pairs), format);
    expect(readBySops(`a.${format.replace('dot', '')}`, text)).toEqual(pairs.map((pair) => [...section, ...pair]));
  });

  it.each([
    ['a.yaml', 'a: "x"y\n'],
    ['a.yaml', 'a: [x\nb: z\n'],
    ['a.yaml', 'a: x\na: z\n'],
    ['a.yaml', 'a: "x\x01"\n'],
    ['a.yaml', 'a: x # \x80\n'],
    ['a.yaml', 'a: x\n\x1a'],
    ['a.yaml', '# c\u2028d\na: x\n'],
    ['a.ini', 'k = """\n'],
    ['a.ini', '[]\n'],
    ['a.ini', '"" = 1\n'],
    ['a.ini', 'k\n'],
    ['a.env', ' # c\n'],
  ])('refuses %s %j', (name, text) => {
    expect(readBySops(name, text)).toBeUndefined();
    expect(parse(name, text).problems).not.toEqual([]);
  });
});

describeWith(['sops'], 'writing into what sops reads oddly', () => {
  const findingsIn = async (repo, name) =>
    (await repo.check(name, { keys: repo.workspace.keyring.interactive })).findings;

  it('keeps the CR that ends a clear dotenv value', async () => {
    const sops = realSops();
    const { stdout } = sops.encrypt('a.env', 'a=x\r\n# c\r\nb=2\r\n', sopsConfig('encrypted_regex: ^b'));
    const repo = testWorkspace({ 'a.env': stdout });
    expect(await findingsIn(repo, 'a.env')).toEqual([]);
    expect(await repo.decrypt('a.env')).toBe(sops.decrypt('a.env', stdout).stdout);
    await repo.set('a.env', 'a', 'z\r', { allowClear: true });
    await repo.set('a.env', 'bb', 'new');
    expect(await repo.get('a.env', 'a')).toBe('z\r');
    expect(sops.decrypt('a.env', repo.read('a.env')).stdout).toBe('a=z\r\n# c\r\nb=2\r\nbb=new\n');
  });

  it.each([
    ['CR line endings', secret('stringData:\n  a: |\n    x\n    z\n  b: old\n').replaceAll('\n', '\r')],
    ['a block header on its own line', secret('stringData:\n  a:\n  |\n    x\n    z\n  b:\n  |\n    old\n')],
  ])('encrypts and changes a Secret with %s', async (_, text) => {
    const repo = testWorkspace({ 'a.yaml': text, '.sops.yaml': sopsConfig() });
    await repo.encrypt('a.yaml');
    await repo.set('a.yaml', 'b', 'new');
    await repo.set('a.yaml', 'c', 'added');
    const { stdout } = realSops().decrypt('a.yaml', repo.read('a.yaml'), ['--output-type', 'json']);
    expect(JSON.parse(stdout).stringData).toEqual({ a: 'x\nz\n', b: 'new', c: 'added' });
  });
});
