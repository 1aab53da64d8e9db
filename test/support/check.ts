import { expect } from 'vitest';
import { lineEnd, lineStart, positionsIn } from '../../server/src/document';
import { NO_KEYS } from '../../server/src/keys';
import { RULES } from '../../server/src/rules';
import { filesToCheck } from '../../server/src/commands';
import { ACTIONS } from '../../server/src/ide';
import { expectToStayFresh } from './problems-panel';
import { testWorkspace } from './workspace';

// `#   ^^^ rule-id`, under the range that it is about, with a severity where that is not the rule's own.
// `#^^` stands for a range that starts in the first column.
const MARK = /^#( *)(\^+) ([\w-]+)(?: (error|warning|information))?\r?$/;

/** Puts a mark under the first match of `needle`, for text that a test did not write by hand. */
export function mark(text, needle, rule) {
  const found = typeof needle === 'string' ? needle : needle.exec(text)?.[0];
  const start = typeof needle === 'string' ? text.indexOf(needle) : text.search(needle);
  if (start < 0) throw new Error(`No ${needle} to mark`);
  const column = start - lineStart(text, start);
  const carets = column === 0 ? '^'.repeat(found.length - 1) : ' '.repeat(column - 1) + '^'.repeat(found.length);
  const end = text.indexOf('\n', start) + 1;
  return `${text.slice(0, end)}#${carets} ${rule}\n${text.slice(end)}`;
}

function readMarks(name, text) {
  const lines = [];
  const expected = [];
  for (const line of text.split('\n')) {
    const [, indent, carets, rule, severity] = MARK.exec(line) ?? [];
    if (!rule) lines.push(line);
    else {
      const level = severity ?? RULES.find(({ id }) => id === rule)?.severity;
      expected.push(
        `${name}:${lines.length}:${indent ? indent.length + 1 : 0}-${indent.length + 1 + carets.length} ${level} ${rule}`,
      );
    }
  }
  return { text: lines.join('\n'), expected };
}

/**
 * Checks a repository of marked files, and expects exactly the marked findings, and that they follow each change of
 * another file. Then it applies each fix by itself, and expects one finding of that rule fewer.
 * `answers` are for the prompts of those fixes; `keys: false` uses none.
 * Returns the findings, each with `fixed`: for each fix's title, the test workspace afterwards.
 */
export async function check(
  marked,
  { keys = true, source, answers = [], skipFixes = [], applyFixes = true, ...options } = {},
) {
  const parsed = Object.entries(marked).map(([name, text]) => [
    name,
    typeof text === 'string' ? readMarks(name, text) : { text, expected: [] },
  ]);
  const files = Object.fromEntries(parsed.map(([name, { text }]) => [name, text]));
  const run = async (repo) => {
    const findings = [];
    for (const path of filesToCheck(repo.workspace, '/repo')) {
      const checked = await repo.check(path, { source, ...(keys ? {} : { keys: NO_KEYS }) });
      expect(checked?.notChecked.join() ?? '').not.toContain('bug');
      findings.push(...(checked?.findings ?? []).map((finding) => ({ ...finding, path, text: checked.document.text })));
    }
    return findings;
  };

  const findings = await run(testWorkspace(files, options));
  const actual = findings.map(({ path, text, span, severity, rule }) => {
    const { line, character } = positionsIn(text)(span.start);
    const length = Math.min(span.end, lineEnd(text, span.start)) - span.start;
    return `${path.replace('/repo/', '')}:${line + 1}:${character}-${character + length} ${severity} ${rule}`;
  });
  expect(actual.sort()).toEqual(parsed.flatMap(([, { expected }]) => expected).sort());
  if (findings.length > 0 && parsed.length > 1) await expectToStayFresh(files, options);

  for (const finding of applyFixes ? findings : []) {
    finding.fixed = {};
    for (const fix of (finding.fixes ?? []).filter(({ title }) => !skipFixes.includes(title))) {
      const repo = testWorkspace(files, { ...options, answers: [...answers] });
      const target = { path: finding.path, spans: [finding.span], argument: fix.argument };
      await repo.apply(fix.changes ? fix : ACTIONS[fix.action](repo.workspace, target));
      const count = (all) => all.filter(({ rule }) => rule === finding.rule).length;
      expect(count(await run(repo)), `after "${fix.title}"`).toBeLessThan(count(findings));
      finding.fixed[fix.title] = repo;
    }
  }
  return findings;
}
