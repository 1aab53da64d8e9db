import { nodeAt } from '../../document';
import { describeSelector, isValidSelector, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-nothing-encrypted',
  severity: 'error',
  only: withSops,
  summary: 'A file has a sops block, but none of its values is encrypted.',
  doc: `sops succeeds, and calls the file encrypted, when its selector matches nothing: a misspelt \`stringdata\`, a rule for manifests applied to a dotenv file, or a pattern that Go rejects.

Correct the rule in \`.sops.yaml\`, encrypt the values, and change those that were pushed.`,
  *check({ document }) {
    for (const { leaves, metadata, blocks } of sopsFilesIn(document)) {
      if (metadata.cutShort) continue;
      const { selector } = metadata;
      // A selected value, even an empty one, shows that the selector works.
      if (leaves.some(({ selected, state }) => selected || state === 'encrypted')) continue;
      const values = leaves.filter(
        ({ state, path }) => state === 'clear' && !/^(apiVersion|kind|metadata|type|immutable)$/.test(String(path[0])),
      );
      if (values.length === 0) continue;
      const cause = isValidSelector(selector) ? 'matches none of its keys' : 'is not a valid Go regular expression';
      yield {
        span: nodeAt(blocks[0].tree, selector.field)?.span ?? blocks[0].heading,
        message: `Every value in this file is readable, because ${describeSelector(selector)} ${cause}. Encrypt the values, and correct the rule in .sops.yaml.`,
        fixes: [{ title: 'Encrypt the values', action: 'encryptFile' }],
      };
    }
  },
};
