import { formatPath } from '../../document';
import { basename } from '../../paths';
import { PROJECT_CONFIG_NAME, projectConfigShape } from '../../repository';
import { mismatches } from '../../schemes/shape';
import { editFix, type Rule } from '../rule';

export const rule: Rule = {
  id: 'keyloupe-config-invalid',
  severity: 'warning',
  summary: 'A setting in .keyloupe.yaml is unknown or has the wrong form, and so has no effect.',
  doc: `Keyloupe goes on without the setting. An unknown name is only a warning, since a later release may know it.`,
  *check({ document, rules }) {
    const [root] = document.roots;
    if (basename(document.path) !== PROJECT_CONFIG_NAME || !root) return;
    for (const mismatch of mismatches(root, projectConfigShape(rules))) {
      if (mismatch.kind === 'type') {
        yield {
          span: mismatch.span,
          message: `${formatPath(mismatch.path) || 'The file'} must be ${mismatch.expected}.`,
        };
        continue;
      }
      const { key, suggestion } = mismatch;
      const fixes = suggestion
        ? [editFix(`Change to ${suggestion}`, document, [{ span: key.span, text: suggestion }])]
        : [];
      const advice = suggestion ? `Did you mean ${suggestion}?` : 'Remove it.';
      yield { span: key.span, message: `Keyloupe does not know ${key.value} here. ${advice}`, fixes };
    }
  },
};
