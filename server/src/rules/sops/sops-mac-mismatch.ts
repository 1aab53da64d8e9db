import { formatPath, nodeAt } from '../../document';
import { isPending } from '../../schemes/sops';
import type { Rule } from '../rule';
import { withOpenedSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-mac-mismatch',
  severity: 'error',
  needsKey: true,
  only: withOpenedSops,
  summary: 'Every value is intact, but the file changed after it was signed.',
  doc: `The MAC covers all values in order, clear ones included. Editing \`metadata\`, removing or sorting keys, or keeping one side of a merge breaks it. sops then refuses the file. Flux does not check the MAC, and still deploys it.

Review the change, then run \`keyloupe repair FILE\`. With \`mac_only_encrypted: true\` in the rule, clear fields can be edited freely.`,
  *check({ opened, source }) {
    // A build sorts keys and sets namespaces, so its MACs never fit.
    if (source === 'built') return;
    for (const { file, intact, damaged } of opened) {
      const { blocks, metadata, leaves, joined } = file;
      if (metadata.cutShort) continue;
      if (intact || damaged.length > 0 || joined || !metadata.mac || !metadata.signedAt || leaves.some(isPending))
        continue;
      const stray = leaves.find(
        ({ state, scalar }) => state === 'clear' && scalar.style === 'raw' && scalar.value.endsWith('\r'),
      );
      const cause = stray
        ? ` The line of ${formatPath(stray.path)} ends with CRLF, and sops takes the CR as part of its value.`
        : '';
      yield {
        span: nodeAt(blocks[0].tree, 'mac')?.span ?? blocks[0].heading,
        message: `Each value is intact, but the file changed after it was signed.${cause} sops refuses it; Flux does not check, and will deploy it. Review the change, then repair the file.`,
        fixes: [{ title: 'Review and sign the file again', action: 'repair' }],
      };
    }
  },
};
