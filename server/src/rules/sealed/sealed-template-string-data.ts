import { carryingComments, moving, type Document, entriesOf, entryOf, nodeAt, renameKey } from '../../document';
import {
  edited,
  itemsAt,
  type SealedEnvelope,
  TEMPLATE,
  TEMPLATE_DATA,
  TEMPLATE_STRING_DATA,
  without,
  withValue,
} from '../../schemes/sealed';
import type { Rule } from '../rule';
import { rewriteFix, sealedSecretsOf } from '../shared/sealed-secrets';
import { withSealedSecret } from '../shared/subjects';

export const rule: Rule = {
  id: 'sealed-template-string-data',
  severity: 'error',
  only: withSealedSecret,
  summary: 'spec.template.stringData never reaches the Secret.',
  doc: `A SealedSecret's template has no \`stringData\`. \`kubectl apply\` rejects it, and with validation off it is dropped without a word.

\`template.data\` is what you want: unlike a Secret's \`data\`, it takes plain text. The quick fix moves the entries there.`,
  *check(context) {
    const { document } = context;
    for (const secret of sealedSecretsOf(context)) {
      const entry = entryOf(nodeAt(secret.node, ...TEMPLATE), 'stringData');
      if (!entry) continue;
      const items = itemsAt(secret.node, TEMPLATE_STRING_DATA);
      const clash = items.find(({ key }) => [...secret.templates, ...secret.sealed].some((item) => item.key === key));
      const movable = !clash && items.length === entriesOf(entry.value).length;
      const advice = clash ? `, and settle which ${clash.key} is meant` : '';
      yield {
        span: entry.key.span,
        message: `stringData never reaches the Secret. Move its entries to template.data, which takes plain text${advice}.`,
        fixes: movable ? rewriteFix('Move it into template.data', document, () => moved(document, secret), true) : [],
      };
    }
  },
};

function moved(document: Document, { node, root }: SealedEnvelope): Document {
  const address = { root, path: TEMPLATE_STRING_DATA };
  const items = itemsAt(node, TEMPLATE_STRING_DATA);
  const renames = items.length > 0 && !nodeAt(node, ...TEMPLATE_DATA);
  // A plain scalar is written again, which quotes a number.
  const written = items.filter(({ scalar }) => !renames || scalar.style === 'plain');
  const write = (start: Document): Document =>
    written.reduce((next, { key, text = '' }) => withValue(next, { root, path: [...TEMPLATE_DATA, key] }, text), start);
  if (renames) return write(edited(document, renameKey(document, address, 'data')));
  const move = moving(TEMPLATE_STRING_DATA, TEMPLATE_DATA);
  return carryingComments(document, root, move, (bare) => without(write(bare), address));
}
