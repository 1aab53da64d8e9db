import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { beforeAll, expect, it } from 'vitest';
import { findTool } from '../../scripts/tools.mjs';
import { describeWith, runTool, scratchFolder } from '../support/tools';

const enc = 'ENC[AES256_GCM,data:q+/x,iv:Zm9v+w==,tag:YmFy/A==,type:str]';
const injected = {
  'source.yaml': ['ciphertext', 'yaml'],
  'source.json': ['ciphertext', 'json'],
  'source.dotenv': ['ciphertext', 'dotenv'],
  'source.ini': ['ciphertext', 'dotenv', 'ini'],
};

function grammarsIn(folder) {
  const files = readdirSync(folder).filter((name) => name.endsWith('.tmLanguage.json'));
  return files.map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
}

/** The editor's own grammars, with or without ours. */
function createRegistry(withOurs) {
  const builtIn = resolve(findTool('code-server'), '../../share/code-server/lib/vscode/extensions');
  const folders = ['yaml', 'json', 'dotenv', 'ini'].map((name) => join(builtIn, name, 'syntaxes'));
  const grammars = [...folders, 'syntaxes'].flatMap(grammarsIn);
  return new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => grammars.find(({ scopeName }) => scopeName === scope),
    getInjections: (scope) => (withOurs ? injected[scope]?.map((name) => `keyloupe.sops.${name}`) : []),
  });
}

/** For each line, the scopes of each character. */
async function tokenize(registry, format, text) {
  const grammar = await registry.loadGrammar(`source.${format}`);
  let stack = textmate.INITIAL;
  return text.split('\n').map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return [...line].map((character, at) => ({
      character,
      scopes: tokens.find(({ endIndex }) => at < endIndex).scopes,
    }));
  });
}

describeWith(['code-server', 'sops', 'age-keygen'], 'the SOPS grammars', () => {
  let ours, stock;
  beforeAll(async () => {
    await oniguruma.loadWASM(
      readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')),
    );
    [ours, stock] = [createRegistry(true), createRegistry(false)];
  });

  /** The dimmed text of each line that has some. Fails if any other character's highlighting has changed. */
  async function dimmed(format, text) {
    const [after, before] = [await tokenize(ours, format, text), await tokenize(stock, format, text)];
    const isDim = ({ scopes }) => /^comment\..*\.sops$/.test(scopes.at(-1));
    const rest = (lines) =>
      lines.map((line, row) => line.filter((each, at) => each.character.trim() && !isDim(after[row][at])));
    expect(rest(after)).toEqual(rest(before));
    return after
      .map((line) =>
        line
          .filter(isDim)
          .map(({ character }) => character)
          .join('')
          .trim(),
      )
      .filter(Boolean);
  }

  it.each([
    ['yaml', `a: ${enc}\nb: 1`],
    ['yaml', `a: "${enc}"\nb: 1`],
    ['yaml', `a:\n  - '${enc}'\n  - true`],
    ['yaml', `a:\n  - ${enc}\n  - true`],
    ['yaml', `a: &shared ${enc} # why\nb: *shared`],
    ['yaml', `a:\n  #${enc}\n  b: 1`],
    ['yaml', `a: { b: "${enc}", c: 1 }`],
    ['json', `{ "a": ["${enc}", 1], "b": null }`],
    ['dotenv', `A=${enc}\nB="x"`],
    ['ini', `[a]\nb = ${enc}\nc = "x"`],
    ['ini', `; ${enc}\n[a]`],
  ])('dims only the ciphertext in %s: %j', async (format, text) => {
    expect(await dimmed(format, text)).toEqual([enc]);
  });

  it('keeps an encrypted dotenv comment a comment, which is dim already', async () => {
    const [line] = await tokenize(ours, 'dotenv', `#${enc}`);
    expect(new Set(line.map(({ scopes }) => scopes.at(-1)))).toEqual(new Set(['comment.line.dotenv']));
  });

  it.each([
    [
      'yaml',
      'z: 1\nsops:\n    a: |\n        x\n\n    # c\n    b: 1\n---\nkind: Secret\nlist:\n  - 1',
      ['sops:', 'a: |', 'x', '# c', 'b: 1'],
    ],
    ['yaml', 'a:\n  b: |\n    x\nsops:\n  c: 1\nd:\n  e: [1]', ['sops:', 'c: 1']],
    ['yaml', '---\na: 1\nsops:\n  c: 1\n...\n---\nb: 2\nsops:\n  d: 1', ['sops:', 'c: 1', 'sops:', 'd: 1']],
    ['json', '{\n"sops": {\n"a": [{ "b": "}\\"" }]\n},\n"c": 1\n}', ['"sops": {', '"a": [{ "b": "}\\"" }]', '},']],
    ['dotenv', 'sops_version=3.13.1\nA=1', ['sops_version=3.13.1']],
    ['ini', 'sops_version=3.13.1\nA=1', ['sops_version=3.13.1']],
    ['ini', '[sops]\na = 1\n\n[next]\nb = 1', ['[sops]', 'a = 1']],
  ])('dims the sops block and no further in %s: %j', async (format, text, expected) => {
    expect(await dimmed(format, text)).toEqual(expected);
  });

  it.each([
    ['yaml', `a: ${enc.slice(0, -12)}\nb: ENC[hunter2]`],
    ['yaml', 'spec:\n  sops:\n    a: 1\ntext: |\n  sops:\n    b: 1\nsops: true\nsopsy:\n  c: 1'],
    ['json', '{ "a": { "sops": { "b": 1 } }, "sops": true }'],
    ['yaml', 'sops:\n  enabled: true\n---\na: 1'],
    ['json', '[{ "sops": { "b": 1 } }]'],
    ['dotenv', 'sops_binary=/usr/bin/sops\nSOPS_AGE_KEY_FILE=keys.txt\nA=sops_mac=1'],
    ['ini', '[sops.extra]\na = 1'],
  ])('leaves look-alikes alone in %s: %j', async (format, text) => {
    expect(await dimmed(format, text)).toEqual([]);
  });

  it.each([
    ['yaml', 'a.yaml', '# note\na: x\nb:\n  - 1\n', /^sops:/m],
    ['json', 'a.json', '{"a": "x", "b": [1]}', /"sops":/],
    ['dotenv', 'a.env', 'A=x\n', /^sops_/m],
    ['ini', 'a.ini', '[a]\nb = x\n', /^\[sops\]/m],
  ])('dims every ciphertext and all the metadata that sops writes in %s', async (format, name, content, start) => {
    const [recipient] = runTool('age-keygen', []).stdout.match(/age1\w+/);
    const { stdout } = runTool('sops', ['encrypt', '--age', recipient, name], {
      cwd: scratchFolder({ [name]: content }),
    });
    const at = stdout.search(start);
    const metadata = stdout.slice(at, format === 'json' ? stdout.lastIndexOf('}') : undefined);
    expect(await dimmed(format, stdout)).toEqual([
      ...stdout.slice(0, at).match(/ENC\[.*?\]/g),
      ...metadata
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    ]);
  });
});
