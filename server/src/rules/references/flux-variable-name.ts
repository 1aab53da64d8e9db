import { isVariableName } from '../../deploy/flux/substitution/parse';
import type { Rule } from '../rule';
import { merged, relatedAt } from '../shared/flux';
import { indexFor, severityOf, withMaker } from './uses';

export const rule: Rule = {
  id: 'flux-variable-name',
  severity: 'error',
  only: withMaker,
  summary: 'A Secret under substituteFrom has a key that is no variable name.',
  doc: `Flux takes every key of such a Secret for a variable, and fails the whole Kustomization on one with a dot or a dash, or that starts with a digit. It does so although nothing uses the key. Rename it, or move it to another Secret.`,
  check(context) {
    const { document, repository, envelopes } = context;
    const index = indexFor(context);
    const reports = (index?.secretsIn(document.path) ?? []).flatMap((secret) => {
      const readers =
        index?.usesOf(secret).filter((use) => use.purpose === 'variables' && use.site === secret.site) ?? [];
      const [first] = readers;
      if (!first) return [];
      return [...secret.values]
        .filter(([key, { origin }]) => origin.file === document.path && !isVariableName(key) && !key.includes('${'))
        .map(([key, { origin }]) => {
          const name = key.replace(/\W|^(?=\d)/g, '_');
          const rename = { title: `Rename it to ${name}`, action: 'renameKey', argument: name };
          return {
            span: origin,
            severity: severityOf(repository, first),
            message: `${key} is no variable name, so the Kustomization ${first.user.name} fails. Use letters, digits and "_".`,
            related: readers.map(({ at, user }) => relatedAt(at, `${user.name} substitutes from this Secret`)),
            fixes: envelopes.length > 0 && !secret.values.has(name) ? [rename] : [],
          };
        });
    });
    return merged(reports);
  },
};
