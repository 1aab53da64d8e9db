import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { describeWith, runTool, scratchFolder } from '../support/tools';

const CASES = [
  ['dec', 'decrypt'],
  ['check --form', '--format'],
  ['check --format s', 'sarif'],
  ['keys generate ', 'age paas sealed'],
  ['explain sops-mac', 'sops-mac-mismatch'],
  ['decrypt d', 'db.yaml'],
];
const JOINED = ['check --format=s', '--format=sarif'];

/** The words that a shell prints, in a folder with one file and with the CLI on PATH. */
function printedBy(shell, args) {
  const bin = scratchFolder({ keyloupe: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
  chmodSync(join(bin, 'keyloupe'), 0o755);
  const env = { PATH: bin + delimiter + process.env.PATH, HOME: scratchFolder() };
  const { stdout, stderr } = runTool(shell, args, { cwd: scratchFolder({ 'db.yaml': '' }), env });
  expect(stderr).toBe('');
  return stdout.trim().split(/\s+/).sort().join(' ');
}

describeWith(['bash'], 'bash', () => {
  it.each([...CASES, ['check --format = s', 'sarif']])('completes "keyloupe %s" with %s', (line, expected) => {
    const script = `eval "$(keyloupe completion bash)"
      COMP_WORDS=(keyloupe ${line}''); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _keyloupe
      [[ -z $COMPREPLY && $(complete -p keyloupe) == *'-o default'* ]] && ls || echo "\${COMPREPLY[*]}"`;
    expect(printedBy('bash', ['-c', script])).toBe(expected);
  });
});

describeWith(['zsh'], 'zsh', () => {
  // These three work only inside the line editor.
  const typing = (line) =>
    `compadd() { print -- \${@:2} }; compset() { : }; _files() { ls }; words=(keyloupe ${line}''); CURRENT=$#words`;

  it.each([...CASES, JOINED])('completes "keyloupe %s" with %s', (line, expected) => {
    const script = `typeset -A _comps; compdef() { _comps[$2]=$1 }; source <(keyloupe completion zsh); ${typing(line)}; $_comps[keyloupe]`;
    expect(printedBy('zsh', ['-fc', script])).toBe(expected);
  });

  it('completes at the first try as a file in fpath', () => {
    const script = `keyloupe completion zsh > _keyloupe; fpath=(. $fpath); autoload -U _keyloupe; ${typing('dec')}; _keyloupe`;
    expect(printedBy('zsh', ['-fc', script])).toBe('decrypt');
  });
});

describeWith(['fish'], 'fish', () => {
  it.each([...CASES, JOINED, ['check --format ', 'github json sarif text']])(
    'completes "keyloupe %s" with %s',
    (line, expected) => {
      const script = `keyloupe completion fish | source; complete -C 'keyloupe ${line}'`;
      expect(printedBy('fish', ['--no-config', '-c', script])).toBe(expected);
    },
  );
});
