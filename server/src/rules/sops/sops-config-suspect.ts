import { type Document, entryOf, itemsOf, lineEnd, nodeAt } from '../../document';
import { basename, dirname, isInside, relative } from '../../paths';
import type { Repository } from '../../repository';
import { compileGoRegexp } from '../../go-regexp';
import { mismatches } from '../../schemes/shape';
import { type CreationRule, RULE_KEY_FIELDS, SOPS_CONFIG_SHAPE } from '../../schemes/sops';
import { ruleHeading } from '../../schemes/sops/config-problems';
import { editFix, type Report, type Rule } from '../rule';
import { asSopsConfig } from '../shared/sops-config';

export const rule: Rule = {
  id: 'sops-config-suspect',
  severity: 'warning',
  summary: '.sops.yaml has an unknown field or a rule that can never match, or is named .sops.yml.',
  doc: `sops ignores a field that it does not know. With \`encrypted-regex\` for \`encrypted_regex\` it encrypts \`kind\` too; with \`path-regex\` the rule matches every file.

The first matching rule wins, so nothing after a rule with no \`path_regex\` is ever used. A stray dash does that by splitting one rule in two.

sops tries \`path_regex\` on the path from the folder of \`.sops.yaml\`, as in \`prod/db.yaml\`. A pattern for \`./prod/db.yaml\` matches nothing, and those files silently get the keys of a later rule.`,
  *check({ document, repository }) {
    if (basename(document.path) === '.sops.yml') {
      yield {
        span: { start: 0, end: lineEnd(document.text, 0) },
        message: 'sops does not read .sops.yml. Rename it to .sops.yaml.',
      };
    }
    const config = asSopsConfig(document);
    if (!config) return;
    yield* unknownFields(document);
    const earlier = new Map<string, CreationRule>();
    for (const [index, one] of config.rules.entries()) {
      const pattern = matchesEverything(one) ? '' : (one.pathRegex ?? '');
      const shadow = earlier.get('') ?? earlier.get(pattern);
      if (shadow) {
        const related = [{ path: document.path, span: ruleHeading(shadow), message: 'This rule wins' }];
        yield {
          span: ruleHeading(one),
          message: 'This rule is never used, because an earlier one matches all its files. Move it up, or remove it.',
          related,
        };
      } else if (pattern === '' && one.groups.flat().length === 0 && index < config.rules.length - 1) {
        yield {
          span: ruleHeading(one),
          message: 'This rule matches every file but lists no keys. A stray dash may have split it from the next one.',
        };
      }
      const flaw = shadow ? undefined : whyUnmatched(pattern, dirname(document.path), repository);
      if (flaw) {
        const span = nodeAt(one.node, 'path_regex')?.span ?? ruleHeading(one);
        yield { span, message: `This matches no file, so the rule is never used. ${flaw}` };
      }
      if (!shadow) earlier.set(pattern, one);
      yield* discardedKeys(one);
    }
  },
};

function matchesEverything({ pathRegex = '' }: CreationRule): boolean {
  return /^\^?(\.[*+]\$?)?$/.test(pathRegex);
}

/** A rule may be for files that do not exist yet, so it takes more than that none matches. */
function whyUnmatched(pattern: string, folder: string, { files, root }: Repository): string | undefined {
  const matches = pattern ? compileGoRegexp(pattern) : undefined;
  if (!matches) return undefined;
  const start = 'sops sees a path from the folder of this file, with no ./ or / before it.';
  if (!pattern.includes('|')) {
    if (pattern.endsWith('\n')) return 'The pattern ends in a line break; write it on one line, or after >-.';
    if (/^\^(\\\.){1,2}\\?\/(?![?*])/.test(pattern)) return start;
  }
  const below = [...files.paths()].filter((path) => isInside(folder, path));
  const matchesAny = (spell: (path: string) => string): boolean => below.some((path) => matches(spell(path)));
  if (matchesAny((path) => relative(folder, path))) return undefined;
  if (['./', '/'].some((prefix) => matchesAny((path) => prefix + relative(folder, path)))) return start;
  return matchesAny((path) => relative(root, path))
    ? `sops sees a path from the folder of this file, so leave ${relative(root, folder)}/ out.`
    : undefined;
}

function* unknownFields(document: Document): Generator<Report> {
  for (const mismatch of document.roots.slice(0, 1).flatMap((root) => [...mismatches(root, SOPS_CONFIG_SHAPE)])) {
    if (mismatch.kind !== 'unknown') continue;
    const { key, path, suggestion } = mismatch;
    // People keep anchors under top-level names of their own, such as `keys`.
    if (path.length === 0 && !suggestion && entryOf(document.roots[0], 'creation_rules')) continue;
    const fixes = suggestion
      ? [editFix(`Change to ${suggestion}`, document, [{ span: key.span, text: suggestion }])]
      : [];
    const name = /^[\w-]{1,40}$/.test(key.value) ? key.value : 'this field';
    yield {
      span: key.span,
      message: `sops silently ignores ${name}. ${suggestion ? `Did you mean ${suggestion}?` : 'Remove it.'}`,
      fixes,
    };
  }
}

function* discardedKeys({ node }: CreationRule): Generator<Report> {
  if (itemsOf(nodeAt(node, 'key_groups')).length === 0) return;
  for (const field of Object.keys(RULE_KEY_FIELDS)) {
    const key = entryOf(node, field)?.key;
    if (key)
      yield { span: key.span, message: `sops ignores ${field} beside key_groups. Move these keys into a group.` };
  }
}
