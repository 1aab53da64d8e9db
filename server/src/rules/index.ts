// One file for each problem that Keyloupe reports, and the loop that runs them.
import { remember } from '../collections';
import { type Document, lineBefore } from '../document';
import { relative } from '../paths';
import { reachesGit } from '../repository/exposure';
import { describeBug } from '../user-error';
import { ACCESS_RULES } from './access';
import { FILE_RULES } from './file';
import { FLUX_RULES } from './flux';
import { LEAK_RULES } from './leaks';
import { PAAS_RULES } from './paas';
import { REFERENCE_RULES } from './references';
import type { Finding, NotChecked, Rule, RuleContext, Subject } from './rule';
import { SCHEMA_RULES } from './schema';
import { SEALED_RULES } from './sealed';
import { SECRET_RULES } from './secret';
import { SOPS_RULES } from './sops';

export type * from './rule';

export const RULES: readonly Rule[] = [
  ...FILE_RULES,
  ...SECRET_RULES,
  ...LEAK_RULES,
  ...SOPS_RULES,
  ...SEALED_RULES,
  ...PAAS_RULES,
  ...SCHEMA_RULES,
  ...FLUX_RULES,
  ...REFERENCE_RULES,
  ...ACCESS_RULES,
];

export interface Verdict {
  /** In file order. */
  readonly findings: readonly Finding[];
  readonly notChecked: readonly string[];
  /** Something was not checked for a cause that the user can remove. */
  readonly partial: boolean;
}

export function runRules(context: Omit<RuleContext, 'rules'>, rules = RULES): Verdict {
  const { document, repository } = context;
  const config = repository.config(document.path);
  const levels = config.levelsFor(document.path);
  const held = new Map<Subject, boolean>();
  const whole = { rules: RULES, ...context };
  const findings: Finding[] = [];
  const notChecked = new Set<string>();
  let partial = false;
  const skip = ({ notChecked: reason, avoidable = false }: NotChecked): void => {
    notChecked.add(reason);
    partial ||= avoidable;
  };
  if (config.broken && config.broken !== document.path) {
    const name = relative(repository.root, config.broken);
    skip({ notChecked: `${name} cannot be read, so its settings may not have been used.`, avoidable: true });
  }
  let isExposed: boolean | undefined;
  const counts = ({ mayLeak }: Rule): boolean =>
    !mayLeak || context.source !== 'files' || (isExposed ??= reachesGit(repository.files, document.path));
  for (const rule of rules) {
    const { only } = rule;
    const level = levels.get(rule.id);
    if (level === 'off' || (document.problems.length > 0 && !rule.readsBrokenFiles)) continue;
    try {
      if (only && !remember(held, only, () => only(whole))) continue;
      for (const result of rule.check(whole)) {
        if ('notChecked' in result) skip(result);
        else if (counts(rule) && !isSuppressed(document, result.span.start, rule.id)) {
          findings.push({ ...result, rule: rule.id, severity: level ?? result.severity ?? rule.severity });
        }
      }
    } catch (error) {
      skip({
        notChecked: `The rule ${rule.id} failed with ${describeBug(error)}. Please report this bug.`,
        avoidable: true,
      });
    }
  }
  return { findings: findings.sort((a, b) => a.span.start - b.span.start), notChecked: [...notChecked], partial };
}

function isSuppressed({ text }: Document, offset: number, rule: string): boolean {
  return (
    /^\s*(?:[#;]|\/\/|<!--)\s*keyloupe-ignore\s(.*)/
      .exec(lineBefore(text, offset))?.[1]
      ?.split(/[\s,]+/)
      .includes(rule) ?? false
  );
}

/** A rule's section of the manual, as Markdown. */
export function rulePage({ id, severity, needsKey, summary, doc }: Rule): string {
  return `## ${id}\n\n${summary}\n\nLevel: ${severity}.${needsKey ? ' It needs a private key.' : ''}\n\n${doc}\n`;
}
