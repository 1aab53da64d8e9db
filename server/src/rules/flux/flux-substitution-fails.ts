import { groupBy } from '../../collections';
import { concernsSecrets, isVariableName, perGraph } from '../../deploy';
import { formatPath, isLegacyBoolean, type Node, textAt, typeOf } from '../../document';
import { isSecretKind } from '../../kubernetes';
import type { Report, Rule } from '../rule';
import { graphFor, merged } from '../shared/flux';
import { causesOf, type Substituted, substitutedIn } from '../shared/substitution';

type Fault = Pick<Report, 'message' | 'severity'>;

const QUOTE = "Put quotes in the variable's value, or write this value as a block after |.";

export const rule: Rule = {
  id: 'flux-substitution-fails',
  severity: 'error',
  summary: "Flux cannot parse a ${…}, or a variable's value breaks the YAML that it is pasted into.",
  doc: `Flux writes each object out as YAML, replaces variables in that text, and reads it back. The quotes in your file are gone by then.

- A form that only a shell knows, such as \`\${A-b}\`, \`\${A[0]}\` or \`\${A.b}\`, fails the whole Kustomization. Write \`$\${…}\`.
- So does a variable with a dot or a dash in its name, used or not.
- A value with \`: \` in it, or one that starts with \`*\`, \`@\` or \`%\`, fails it as well.
- A value with \` #\` in it is cut short there, and one that starts with \`#\`, \`&\` or \`!\` is lost. That is a warning.

With a key, values from an encrypted Secret under \`substituteFrom\` are checked as well. They are never shown.`,
  *check(context) {
    const reports = substitutedIn(context).flatMap((value): Report[] => {
      const [fault, graph] = [faultOf(value), graphFor(context)];
      if (!fault || !graph || !concernsSecrets(graph, value.applier)) return [];
      return [{ span: value.span, related: causesOf(value), ...fault }];
    });
    const graph = /substitute|ConfigMap/i.test(context.document.text) ? graphFor(context) : undefined;
    yield* merged([...reports, ...((graph && badNames(graph).get(context.document.path)) ?? [])]);
  },
};

/** By file. flux-variable-name has the keys of Secrets. */
const badNames = perGraph((graph) => {
  const reports = graph.appliers.flatMap((applier) =>
    [...(applier.variables?.values ?? [])].flatMap(([name, { origin, holder }]) => {
      const isFine = isVariableName(name) || name.includes('${') || holder?.kind === 'Secret';
      if (isFine || !concernsSecrets(graph, applier)) return [];
      const message = `${name} is no variable name, so the Kustomization ${applier.name} fails. Use letters, digits and "_".`;
      return { span: origin, message };
    }),
  );
  return groupBy(reports, ({ span }) => span.file);
});

function faultOf({ applier, object, path, filled, used }: Substituted): Fault | undefined {
  const name = formatPath(path);
  const filledIn = `Once Flux fills in ${[...used.keys()].join(' and ') || 'the default'}, ${name}`;
  if (filled.outcome === 'invalid') {
    return {
      message: `${name} holds a \${…} that Flux cannot parse, which fails ${applier.name}. Write $\${…}, or turn substitution off for this object.`,
    };
  }
  if (filled.outcome === 'broken')
    return { message: `${filledIn} is no longer valid YAML, which fails ${applier.name}. ${QUOTE}` };
  const isSecret = isSecretKind(object) && path.length === 2 && path[0] !== 'metadata';
  const isFromSecret = [...used.values()].some(({ holder }) => holder?.kind === 'Secret');
  if (filled.outcome !== 'value' || !(isSecret || isFromSecret)) return undefined;
  const { node, meant } = filled;
  const isPodVariable = path.at(-1) === 'value' && path.at(-3) === 'env' && !object.group.includes('.');
  // secret-value-type reports a number in a Secret.
  if (isSecret ? node.kind !== 'scalar' : isPodVariable && !isText(node))
    return { message: `${filledIn} is no longer text, which the API server rejects. ${QUOTE}` };
  const isQuoted = /^(["']).*\1$/s.test(meant);
  if (node.kind !== 'scalar' || isQuoted || (textAt(node) ?? '').trim() === meant.trim()) return undefined;
  return { severity: 'warning', message: `${filledIn} is read as YAML, and arrives cut short or changed. ${QUOTE}` };
}

function isText(node: Node): boolean {
  if (node.kind !== 'scalar') return false;
  return /^(str|time|null)$/.test(typeOf(node).type) && !(node.style === 'plain' && isLegacyBoolean(node.value));
}
