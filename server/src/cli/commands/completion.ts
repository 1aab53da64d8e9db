import { Argument, type Command } from 'commander';
import { RULES } from '../../rules';
import { withExamples } from '../options';
import { print } from '../output';

// Each shell asks `keyloupe completion --words …` for candidates, and falls back to file names when there are none.
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_keyloupe() {
  local IFS=$'\\n'
  COMPREPLY=($(keyloupe completion --words -- "\${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _keyloupe keyloupe
`,
  zsh: `#compdef keyloupe
_keyloupe() {
  local -a found
  found=(\${(f)"$(keyloupe completion --words -- "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -- $found; else compset -P '--*='; _files; fi
}
# As a file in fpath, this is run for the first completion itself.
if [[ $funcstack[1] == _keyloupe ]]; then
  _keyloupe
else
  (( $+functions[compdef] )) || { autoload -U compinit && compinit }
  compdef _keyloupe keyloupe
fi
`,
  fish: `function __keyloupe_finds
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -g __keyloupe_found (keyloupe completion --words -- $words[2..-1] "$typed")
    set -q __keyloupe_found[1]
end
complete -c keyloupe -n __keyloupe_finds -f -a '$__keyloupe_found'
`,
};

export function completion(program: Command): void {
  const command = program
    .command('completion')
    .description('print the completion script for a shell')
    .addArgument(new Argument('[shell...]', Object.keys(SCRIPTS).join(', ')))
    .option('--words', 'print the candidates for the last of these words instead, as the scripts ask')
    .action((given: readonly string[], { words }: { words?: boolean }) => {
      if (words) return print(candidates(program, given).join('\n'));
      const script = Object.entries(SCRIPTS).find(([shell]) => shell === given[0])?.[1];
      return script ? print(script) : command.error(`error: name a shell: ${Object.keys(SCRIPTS).join(', ')}`);
    });
  withExamples(
    command,
    'source <(keyloupe completion bash)',
    'source <(keyloupe completion zsh)',
    'keyloupe completion fish > ~/.config/fish/completions/keyloupe.fish',
  );
}

function candidates(program: Command, words: readonly string[]): string[] {
  const [last = '', before, third] = words.toReversed();
  // zsh and fish pass `--format=s` as one word, and bash as three.
  const [, joined, value = ''] = /^(--[\w-]+)=(.*)/.exec(last) ?? [];
  if (joined) return candidates(program, [...words.slice(0, -1), joined, value]).map((one) => `${joined}=${one}`);
  const typed = last === '=' ? '' : last;
  const previous = before === '=' ? third : before;
  const command = words
    .slice(0, -1)
    .reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program);
  const awaiting = command.options.find(
    (option) => option.required && [option.long, option.short].includes(previous ?? ''),
  );
  const all = (): readonly string[] => {
    if (awaiting) return awaiting.argChoices ?? [];
    if (typed.startsWith('-')) return [...command.options.flatMap(({ long }) => long ?? []), '--help'];
    if (command.name() === 'explain') return RULES.map(({ id }) => id);
    if (command.name() === 'completion') return Object.keys(SCRIPTS);
    return [...command.commands.map((child) => child.name()), ...(command.registeredArguments[0]?.argChoices ?? [])];
  };
  return all().filter((candidate) => candidate.startsWith(typed));
}
