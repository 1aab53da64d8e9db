import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { examplesOf } from '../../server/src/cli/options';
import { createProgram } from '../../server/src/cli/program';
import { excerptsOf } from '../../server/src/cli/reports/excerpt';
import { parse } from '../../server/src/document';
import { isolatedEnvironment, keyloupe } from '../support/cli';
import { runs } from '../support/runs';
import { scratchFolder } from '../support/tools';
import { secret } from '../support/workspace';

describe('the excerpt under a finding', () => {
  it('shows the key and where the value is', () => {
    const { stdout } = keyloupe(scratchFolder({ 'a.yaml': secret('stringData:\n  password: tulip # or rose\n') }), [
      'check',
    ]);
    expect(stdout.split('\n').slice(1)).toEqual(['     6 |   password: ••• # …', '       |             ^^^', '']);
  });

  it('shows fields that are never secret', () => {
    const text = secret('type: Opaque\n');
    const start = text.indexOf('Opaque');
    expect(excerptsOf(parse('/a.yaml', text))({ start, end: start + 6 })).toEqual({
      text: 'type: Opaque',
      span: { start: 6, end: 12 },
    });
  });

  it('never shows a value, wherever the finding is', () => {
    const value = fc.constantFrom(
      'tulip',
      '"tulip"',
      '!tulip',
      '{tulip}',
      '{{tulip}}',
      '&tulip x',
      '[tulip, { name: tulip }]',
      '|\n    tulip\n    name: tulip',
      'a\n    tulip',
      'x # tulip',
      '"tulip',
    );
    const file = fc.oneof(
      fc
        .tuple(fc.constantFrom('password', 'name', 'type'), value)
        .map(([key, one]) => ['/a.yaml', secret(`stringData:\n  ${key}: ${one}\n`)]),
      fc.constantFrom(
        ['/a.env', 'name=tulip\n'],
        ['/a.ini', '[s]\npath = tulip ; tulip\n'],
        ['/a.json', '{"name": "tulip"}'],
      ),
    );
    const property = fc.property(file, ([path, text]) => {
      const excerptAt = excerptsOf(parse(path, text));
      for (let start = 0; start < text.length; start++)
        expect(excerptAt({ start, end: text.length })?.text ?? '').not.toContain('tulip');
    });
    fc.assert(property, runs(100));
  });
});

it('every command has examples in its help', () => {
  const leaves = (command) => (command.commands.length > 0 ? command.commands.flatMap(leaves) : [command]);
  expect(
    leaves(createProgram())
      .filter((command) => examplesOf(command).length === 0)
      .map((command) => command.name()),
  ).toEqual([]);
  expect(keyloupe(scratchFolder(), ['set', '--help']).stdout).toMatch(/Examples:\n {2}keyloupe set /);
});

it.each([
  ['dec', 'decrypt'],
  ['check --form', '--format'],
  ['check --format s', 'sarif'],
  ['keys generate a', 'age'],
  ['explain sops-mac', 'sops-mac-mismatch'],
  ['decrypt a', ''],
])('bash completes "keyloupe %s" with "%s"', (line, expected) => {
  const script = `keyloupe() { '${process.execPath}' '${CLI}' "$@"; }; eval "$(keyloupe completion bash)"
    COMP_WORDS=(keyloupe ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _keyloupe; printf %s "\${COMPREPLY[*]}"`;
  expect(spawnSync('bash', ['-c', script], { env: isolatedEnvironment(), encoding: 'utf8' })).toMatchObject({
    stdout: expected,
    stderr: '',
  });
});
