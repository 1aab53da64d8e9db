import { ageRecipientProblem, type Recipient } from '../../keys';
import { recipientDrift, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { currentRule } from '../shared/sops-config';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-recipient-drift',
  severity: 'warning',
  only: withSops,
  summary: "A file's recipients differ from those of its rule in .sops.yaml.",
  doc: `Editing \`.sops.yaml\` changes no file. Someone who was added cannot open this one, and someone who was removed still can. \`keyloupe rekey\` and Keyloupe: Rekey update the files, and replace the data key when someone leaves.

A rule that lists no keys, and a file that no rule matches, are not compared.`,
  *check({ document, repository, source }) {
    const [file] = sopsFilesIn(document);
    const current = file && source !== 'built' ? currentRule(repository, document.path) : undefined;
    const configured = current?.rule.groups.flat() ?? [];
    const isBroken = ({ type, id }: Recipient): boolean => type === 'age' && ageRecipientProblem(id) !== undefined;
    if (!file || !current || configured.length === 0 || configured.some(isBroken) || file.metadata.problems.length > 0)
      return;
    const { missing, extra, differs } = recipientDrift(current.rule, file.metadata);
    if (!differs) return;
    const names = (recipients: readonly Recipient[]): string =>
      recipients.map((recipient) => repository.config(document.path).labelOf(recipient)).join(', ');
    const altered = missing.filter(({ id }) => extra.some((other) => other.id === id));
    const [absent = [], surplus = []] = [missing, extra].map((recipients) =>
      recipients.filter(({ id }) => !altered.some((other) => other.id === id)),
    );
    const facts = [
      absent.length > 0 && `${names(absent)} cannot open this file, though .sops.yaml says so.`,
      surplus.length > 0 && `${names(surplus)} can open this file, though .sops.yaml does not say so.`,
      altered.length > 0 && `${names(altered)} has another encryption context or profile here than in .sops.yaml.`,
    ];
    const summary =
      facts.filter(Boolean).join(' ') || 'The key groups or the threshold differ from those in .sops.yaml.';
    yield {
      about: [missing, extra].map((recipients) => recipients.map(({ id }) => id)),
      span: file.blocks[0].heading,
      message: `${summary} Rekey the file, or change the rule.`,
      related: current.related,
      fixes: [
        { title: 'Rekey this file', action: 'rekey', argument: 'file' },
        { title: 'Rekey every file', action: 'rekey' },
      ],
    };
  },
};
