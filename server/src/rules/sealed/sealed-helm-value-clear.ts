import { formatPath, type Leaf } from '../../document';
import { judgeUnsealed, rawValuesIn } from '../../schemes/sealed';
import type { Fix, Report, Rule } from '../rule';
import { unsealedValuesIn } from '../shared/unsealed-values';

const SET_AGAIN: Fix = { title: 'Set the value again', action: 'setValue' };
const SEAL: Fix = { title: 'Seal this value', action: 'sealHelmValue' };

export const rule: Rule = {
  id: 'sealed-helm-value-clear',
  severity: 'error',
  summary: "One of a chart's values stands in clear, or is cut short, where a sealed value belongs.",
  doc: `The chart copies the value into a SealedSecret. In clear, anyone with the repository can read it, and the controller fails the whole Secret.

A place counts as sealed when the last commit has a ciphertext there, or when it lies in a map named \`encryptedData\` that holds another. So run the check before you commit, as the git hook does. The quick fix seals the value. If it was ever pushed, replace it.`,
  *check(context) {
    const { committed } = context;
    const earlier = committed ? rawValuesIn(committed).map(({ scalar }) => scalar.value) : [];
    for (const leaf of unsealedValuesIn(context)) yield report(leaf, earlier);
  },
};

function report({ path, scalar: { span, value } }: Leaf, earlier: readonly string[]): Report {
  const name = formatPath(path);
  if (judgeUnsealed(value, earlier) === 'clear')
    return {
      span,
      message: `${name} is not sealed, where a sealed value belongs. Seal it before you commit.`,
      fixes: [SEAL],
    };
  const message = `${name} is only part of a sealed value, or is not sealed. Restore it from git, or set it again.`;
  return { span, message, fixes: [SET_AGAIN, SEAL] };
}
