import { entriesOf, formatPath, textAt } from '../../document';
import { closestName } from '../../schemes/shape';
import { type Block, type SopsFile, sopsFilesIn } from '../../schemes/sops';
import { editFix, type Fix, type Rule } from '../rule';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-malformed',
  severity: 'error',
  only: withSops,
  summary: 'An ENC[…] value or the sops block is broken, or separately encrypted files were joined.',
  doc: `sops refuses the file. The usual causes are a formatter that drops the quotes around \`lastmodified\`, a bad merge, a file cut short, and \`cat a.yaml b.yaml\`: all the documents of a file share one data key and one MAC.

Flux decrypts each document by itself, so joined files still deploy, but nobody can edit them with sops.`,
  *check({ document, source }) {
    for (const [index, file] of sopsFilesIn(document).entries()) {
      const [block] = file.blocks;
      if (file.joined && source !== 'built' && (index > 0 || block.root > 0)) {
        const message =
          'This document was not encrypted together with those before it, so sops cannot open the file. Move it to a file of its own.';
        yield { span: block.heading, message };
      }
      for (const { span, message, fix } of file.metadata.problems) {
        yield {
          span,
          message,
          fixes: fix ? [editFix(fix.title, document, [fix.edit], true)] : respellings(file, block),
        };
      }
      for (const { selected, state, path, scalar } of file.leaves) {
        if (!selected || state !== 'malformed') continue;
        const message = `The ciphertext of ${formatPath(path)} is broken or cut short. Restore it from git, or set the value again.`;
        yield { span: scalar.span, message, fixes: [{ title: 'Set the value again', action: 'setValue' }] };
      }
    }
  },
};

function respellings({ document }: SopsFile, { tree }: Block): Fix[] {
  const missing = ['version', 'lastmodified'].filter((field) => !textAt(tree, field));
  return entriesOf(tree).flatMap(({ key }) => {
    const name = closestName(key.value, missing);
    if (!name || name === key.value) return [];
    const source = document.text.slice(key.span.start, key.span.end).replace(key.value, name);
    return [editFix(`Change ${key.value} to ${name}`, document, [{ span: key.span, text: source }], true)];
  });
}
