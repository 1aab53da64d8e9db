import type { Command } from 'commander';
import { RULES, rulePage } from '../../rules';
import { closestName } from '../../schemes/shape';
import { UserError } from '../../user-error';
import { withExamples } from '../options';
import { print } from '../output';

export function explain(program: Command): void {
  const command = program
    .command('explain')
    .description("print a rule's page, or with no rule list them all")
    .argument('[rule]')
    .action((id: string | undefined) => {
      if (id === undefined) return print(RULES.map((rule) => `${rule.id.padEnd(30)} ${rule.summary}\n`).join(''));
      const rule = RULES.find((candidate) => candidate.id === id);
      if (rule) return print(rulePage(rule));
      const suggestion = closestName(
        id,
        RULES.map((candidate) => candidate.id),
      );
      throw new UserError(
        'usage',
        `There is no rule ${id}.`,
        suggestion ? `Did you mean ${suggestion}?` : '`keyloupe explain` lists them.',
      );
    });
  withExamples(command, 'keyloupe explain sops-mac-mismatch');
}
