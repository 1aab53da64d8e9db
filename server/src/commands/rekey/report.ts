// A plan and its result as text. Neither holds a value.
import { type Shell, worded } from '../../advice';
import { groupBy } from '../../collections';
import { basename } from '../../paths';
import { countOf, listOf } from '../../workspace/action';
import type { Leftover, Plan, RekeyResult } from './model';
import type { Exposure } from '../../protection/rekey';

/** Turns a path into what the user sees. */
type Show = (path: string) => string;

/** `most` limits the files that are named under each heading. */
export function describePlan(plan: Plan, show: Show, most = Infinity): string {
  const named = (paths: readonly string[]): string[] => {
    const lines = paths.slice(0, most).map(show);
    return paths.length > most ? [...lines, `and ${paths.length - most} more`] : lines;
  };
  const changes = [...groupBy(plan.jobs, ({ intent }) => intent)].map(([intent, jobs]) =>
    section(`In ${countOf(jobs.length, 'file')}, ${intent}:`, named(jobs.map(({ path }) => path))),
  );
  return paragraphs([
    ...changes,
    plan.current > 0
      ? `${countOf(plan.current, 'SOPS file')} already ${plan.current === 1 ? 'has' : 'have'} the configured keys.`
      : '',
    section(
      'Taken as done, since the old key opens only their committed version. Only the new private key could confirm it:',
      named(plan.presumed),
    ),
    section('No rule in .sops.yaml lists keys for these, so they keep their recipients:', named(plan.unruled)),
  ]);
}

/** What is left for the user to do; empty when there is nothing. */
export function describeResult(
  { leftovers, exposures }: Pick<RekeyResult, 'leftovers' | 'exposures'>,
  show: Show,
  shell: Shell,
): string {
  return paragraphs([describeLeftovers(leftovers, show, shell), ...describeExposures(exposures, show)]);
}

export function summariseResult({ written, configured, leftovers, skipped }: RekeyResult): string {
  const left = new Set(leftovers.map(({ path }) => path));
  const partly = written.filter((path) => left.has(path)).length;
  const sentences = [
    written.length > partly && `Rekeyed ${countOf(written.length - partly, 'file')}.`,
    partly > 0 && `Rekeyed only part of ${countOf(partly, 'file')}.`,
    configured.length > 0 && `Also wrote ${listOf(configured.map(basename))}, so that new values get the new key.`,
    left.size > partly && `${countOf(left.size - partly, 'file')} could not be rekeyed.`,
    skipped.length > 0 && `Cancelled with ${countOf(skipped.length, 'file')} to go; run it again to finish.`,
  ];
  return sentences.filter(Boolean).join(' ') || 'Nothing to rekey.';
}

function describeLeftovers(leftovers: readonly Leftover[], show: Show, shell: Shell): string {
  const lines = leftovers.map(({ path, reason }) => `${show(path)}: ${worded(reason, shell)}`);
  return section('Not rekeyed, so whoever could open these still can:', lines);
}

function describeExposures(exposures: readonly Exposure[], show: Show): string[] {
  return [...groupBy(exposures, ({ readers }) => listOf(readers, Infinity))].map(([readers, files]) => {
    const count = files.reduce((sum, { keys }) => sum + keys.length, 0);
    const heading = `Change each of these at its source, and then here.\n${readers} could read ${countOf(count, 'value')}, and still can in git history:`;
    return section(
      heading,
      files.flatMap(({ path, keys }) => [show(path), ...keys.map((key) => `  ${key}`)]),
    );
  });
}

function section(heading: string, lines: readonly string[]): string {
  return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line.replaceAll('\n', ' ')}`)].join('\n') : '';
}

function paragraphs(texts: readonly string[]): string {
  return texts.filter(Boolean).join('\n\n');
}
