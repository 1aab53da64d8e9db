import { formatPath } from '../../document';
import { leakingComments } from '../../schemes/sops';
import { editFix, type Rule } from '../rule';
import { withOpenedSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-comment-leak',
  severity: 'warning',
  needsKey: true,
  only: withOpenedSops,
  summary: "A comment in clear holds one of the file's encrypted values.",
  doc: `sops encrypts only the comments inside what its selector covers. One at the top of the file, or on the \`stringData:\` line, stays readable. Remove the value from it, or move it under \`stringData\`.

Only credentials are looked for: values under names such as \`password\` or \`token\`, and long random ones.`,
  *check({ document, opened }) {
    for (const { comment, leaf } of opened.flatMap(leakingComments)) {
      yield {
        span: comment.span,
        message: `This comment is not encrypted, and holds the value of ${formatPath(leaf.path)}. Remove it, and change the value if it was pushed.`,
        fixes: [editFix('Remove the comment', document, [{ span: comment.span, text: '' }])],
      };
    }
  },
};
