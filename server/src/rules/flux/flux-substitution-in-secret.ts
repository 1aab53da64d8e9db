import { formatPath } from '../../document';
import { FLUX_GROUP, hasDefault, optsOut, type Placement, referencesIn, type Variables } from '../../deploy';
import { originAt } from '../../kubernetes';
import type { OpenFile } from '../../schemes/sops';
import type { NotChecked, Report, Rule } from '../rule';
import { graphFor, isForFlux, merged, relatedAt } from '../shared/flux';
import { withOpenedSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'flux-substitution-in-secret',
  severity: 'warning',
  needsKey: true,
  only: withOpenedSops,
  summary: 'postBuild will rewrite part of a decrypted value that is not meant as a variable.',
  doc: `Flux substitutes after it decrypts, so it takes \`\${…}\` in a password or a script for a variable. An undefined one fails the Kustomization since Flux 2.9, and silently becomes empty before that. Flux also turns \`$$\` into \`$\`.

Write \`$\${…}\`, move the value under \`data\`, or set the annotation \`${FLUX_GROUP}/substitute: disabled\`. A defined variable, and one with a default, are taken as intended.`,
  *check(context) {
    const { opened, document } = context;
    const placements = opened.length > 0 ? graphFor(context)?.placementsOf(document.path) : undefined;
    const results = (placements ?? [])
      .filter(isSubstituted)
      .flatMap((placement) => opened.flatMap((open) => [...checkValues(open, placement)]));
    yield* merged(results.filter((result) => 'span' in result));
    yield* results.filter((result) => 'notChecked' in result);
  },
};

/** A generator's output is base64, which holds no dollar. */
function isSubstituted(placement: Placement): boolean {
  const { decryption, input, object, applier } = placement;
  const isActive = applier.variables !== undefined && applier.variables.active !== false;
  return (
    isActive && decryption === 'flux' && isForFlux(placement) && !input && !!object && !optsOut(object, 'substitute')
  );
}

function* checkValues({ values }: OpenFile, { document, applier, role }: Placement): Generator<Report | NotChecked> {
  const { variables, object } = applier;
  if (!variables || !object) return;
  const texts = [...values]
    .filter(([{ root }]) => root === document)
    .map(([leaf, { plaintext }]) => ({ leaf, rewritten: rewrittenIn(plaintext.bytes().toString(), variables) }));
  const usesVariables = texts.some(({ rewritten }) => rewritten.includes('intended'));
  const related = [relatedAt(originAt(object.value, 'spec', 'postBuild'), 'Substitution is turned on here')];
  const canTurnOff = !usesVariables && role === 'resource';
  const fixes = canTurnOff ? [{ title: 'Turn substitution off for this object', action: 'disableSubstitution' }] : [];
  for (const { leaf, rewritten } of texts) {
    if (leaf.state !== 'encrypted' || leaf.ciphertext?.type === 'comment') continue;
    const name = formatPath(leaf.path);
    if (rewritten.includes('dollars')) {
      const message = `${name} holds two dollar signs in a row, of which ${applier.name} drops one. Double each, or turn substitution off for this object.`;
      yield { span: leaf.scalar.span, message, related, fixes };
    }
    if (!rewritten.includes('undefined')) continue;
    if (!variables.complete) {
      yield {
        notChecked: `Whether ${applier.name} defines the variables in ${name} is not known: not all of substituteFrom is in the repository.`,
      };
      continue;
    }
    // The variable's name is a part of the secret.
    yield {
      span: leaf.scalar.span,
      message: `${name} holds \${…}, which ${applier.name} takes for a variable that is not defined. Write $\${…}, or turn substitution off for this object.`,
      related,
      fixes,
    };
  }
}

function rewrittenIn(text: string, { values }: Variables): ('intended' | 'undefined' | 'dollars')[] {
  // Whoever writes $${ or $$$$ knows of the escape.
  const losesDollar = text.includes('$$') && !/\$\$(\{|\$\$)/.test(text);
  return [
    ...referencesIn(text).map((one) => (values.has(one.name) || hasDefault(one) ? 'intended' : 'undefined')),
    ...(losesDollar ? ['dollars' as const] : []),
  ];
}
