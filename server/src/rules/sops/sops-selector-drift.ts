import { formatPath } from '../../document';
import { describeSelector, sopsFilesIn, uncoveredBy } from '../../schemes/sops';
import type { Rule } from '../rule';
import { currentRule } from '../shared/sops-config';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-selector-drift',
  severity: 'warning',
  only: withSops,
  summary: "Today's rule in .sops.yaml would encrypt a value that the file leaves in clear.",
  doc: `A file keeps the selector that it was first encrypted with, so a wider rule does not reach it. Selectors that merely differ are not reported, nor is a rule with no selector: people pass one on the command line.`,
  *check({ document, repository, source }) {
    const [file] = sopsFilesIn(document);
    const current =
      file && source !== 'built' && document.format !== 'binary' ? currentRule(repository, document.path) : undefined;
    const [selector, second] = current?.rule.selectors ?? [];
    if (!file || file.metadata.cutShort || !current || !selector || second) return;
    for (const { path, scalar } of uncoveredBy(file, selector)) {
      yield {
        span: scalar.span,
        message: `${formatPath(path)} is readable, but the rule in .sops.yaml (${describeSelector(selector)}) would encrypt it. Encrypt it, or narrow the rule.`,
        fixes: [{ title: 'Encrypt what the rule covers', action: 'adoptSelector' }],
        related: current.related,
      };
    }
  },
};
