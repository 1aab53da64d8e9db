import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { beforeAll, expect, it } from 'vitest';
import { findTool } from '../../scripts/tools.mjs';
import { describeWith } from '../support/tools';

describeWith(['code-server'], 'the template grammar', () => {
  let grammar;
  beforeAll(async () => {
    await oniguruma.loadWASM(
      readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')),
    );
    const stock = resolve(findTool('code-server'), '../../share/code-server/lib/vscode/extensions/yaml/syntaxes');
    const files = [...readdirSync(stock).map((name) => join(stock, name)), 'syntaxes/sealed-template.tmLanguage.json'];
    const grammars = files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
    grammar = await new textmate.Registry({
      onigLib: Promise.resolve(oniguruma),
      loadGrammar: async (scope) => grammars.find(({ scopeName }) => scopeName === scope),
      getInjections: (scope) => (scope === 'source.yaml' ? ['keyloupe.sealed.template'] : []),
    }).loadGrammar('source.yaml');
  });

  /** The template's tokens, as kind:text. Fails unless YAML goes on as usual after the value. */
  function tokensOf(value) {
    let stack = textmate.INITIAL;
    const tokens = `data:\n  a: ${value}\n  next: 1`.split('\n').flatMap((line) => {
      const result = grammar.tokenizeLine(line, stack);
      stack = result.ruleStack;
      return result.tokens.map(({ startIndex, endIndex, scopes }) => [scopes.at(-1), line.slice(startIndex, endIndex)]);
    });
    expect(tokens).toContainEqual(['entity.name.tag.yaml', 'next']);
    return tokens
      .filter(([scope]) => /^(?!meta|punctuation).*go-template$/.test(scope))
      .map(([scope, text]) => `${scope.split('.')[0]}:${text}`)
      .join(' ');
  }

  it.each([
    ['|\n    x = {{- if .a -}} y', 'keyword:if variable:.a'],
    ["'{{ .a | trunc 8 }}'", 'variable:.a keyword:| support:trunc constant:8'],
    ['"{{ index . \\"b-c\\" }}"', 'support:index variable:. string:\\"b-c\\"'],
    ['x://{{ $v := "}}" }}{{/* why */}}', 'variable:$v keyword::= string:"}}" comment:{{/* why */}}'],
    ['"{{ .unfinished"', ''],
    ['${{ github.ref }}', ''],
    ['"{{ item.name | upper }}"', ''],
  ])('%j', (value, expected) => {
    expect(tokensOf(value)).toBe(expected);
  });
});
