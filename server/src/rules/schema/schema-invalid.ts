import { type Document, startsWithPath } from '../../document';
import {
  apiVersionOf,
  describeObject,
  isManifest,
  isSecret,
  objectsIn,
  SECRET_FIELDS,
  type WrittenObject,
} from '../../kubernetes';
import { type SchemaProblem, type Schemas, validateObject } from '../../kubernetes/schemas';
import { blockOf } from '../../schemes/sops';
import { editFix, type Fix, type NotChecked, type Report, type Rule, type RuleContext } from '../rule';
import { graphFor } from '../shared/flux';
import { isOverwritten, mayBeOverwritten, overlaid } from '../shared/overlays';

const OUR_TYPES =
  /^(v1 secret|bitnami\.com\/\w+ SealedSecret|cpet\.belastingdienst\.nl\/\w+ Paas(NS)?|kustomize\.toolkit\.fluxcd\.io\/\w+ Kustomization)$/i;

export const rule: Rule = {
  id: 'schema-invalid',
  severity: 'error',
  summary: "An object does not fit its kind's schema.",
  doc: `The \`sops\` block is set aside and each ciphertext counts as its declared type, so a correct encrypted Secret passes and a misspelt field in it fails. Never delete the \`sops\` block to please a validator: the cluster then gets the ciphertext as the value. A SopsSecret reaches the API server with its block, so there the block must fit the CRD.

In files, it checks every encrypted object, Secret, SealedSecret, Paas and Flux Kustomization. A patch needs no required field, and neither does a base that its overlays complete. \`keyloupe check -\` checks every object of a build.

Schemas for the built-in kinds are bundled, and others come from the CRDs in the repository. Nothing is fetched. A field that a newer Kubernetes may know is listed as not checked.`,
  *check(context) {
    const { document, schemas, source } = context;
    for (const manifest of objectsIn(document)) {
      const type = `${apiVersionOf(manifest)} ${manifest.kind}`;
      const isOurs = source === 'built' || OUR_TYPES.test(type) || blockOf(document, manifest.root);
      if (schemas && isOurs && isManifest(manifest.value)) yield* checkObject(context, manifest, schemas);
    }
  },
};

function* checkObject(context: RuleContext, manifest: WrittenObject, schemas: Schemas): Generator<Report | NotChecked> {
  const result = validateObject(manifest.value, schemas);
  if (result.status === 'valid' && result.source !== 'essentials') return;
  const name = describeObject(manifest);
  if (result.status === 'unknown-kind') {
    const { apiVersion, kind } = result;
    yield {
      notChecked: kind
        ? `${name} was not validated: there is no schema for ${apiVersion} ${kind}.`
        : 'An object was not validated: its kind cannot be read.',
    };
    return;
  }
  if (result.source === 'essentials' && context.source === 'built') {
    yield { notChecked: `${name} was validated only in part: its CRD is not in the repository.` };
  }
  if (result.status === 'valid') return;
  const own = result.problems.filter((problem) => !belongsToAnotherRule(manifest, problem));
  for (const problem of own.length > 0 ? afterOverlays(context, manifest, schemas, own) : []) {
    const { span, message, kind, path } = problem;
    if (!problem.certain) yield { notChecked: `In ${name}, ${message}` };
    else if (isLabelForFlux(context, problem))
      yield { span, severity: 'warning', message: `${message} As it is, Flux drops all of the object's labels.` };
    else yield { span, message, about: [kind, path.at(-1)], fixes: respell(context.document, manifest, problem) };
  }
}

/** The API server would refuse it, but Flux replaces labels that it cannot read with its own. */
function isLabelForFlux(context: RuleContext, { kind, path }: SchemaProblem): boolean {
  const isLabel = kind === 'type' && path.length === 3 && startsWithPath(path, ['metadata', 'labels']);
  const graph = isLabel ? graphFor(context) : undefined;
  const isByArgo = graph?.appliersUsing(context.document.path).some((applier) => applier.kind === 'argo');
  return !isByArgo && !!graph?.appliers.some((applier) => applier.kind === 'flux');
}

function belongsToAnotherRule({ value, kind: objectKind }: WrittenObject, { kind, path }: SchemaProblem): boolean {
  const isUnknown = kind === 'unknown-field';
  return (
    (path[0] === 'sops' && objectKind !== 'SopsSecret') ||
    (isSecret(value) && path.length > 1 && SECRET_FIELDS.some((field) => field === path[0])) ||
    (objectKind === 'SealedSecret' && path.join('.') === 'spec.template.stringData') ||
    (objectKind.startsWith('Paas') && isUnknown && /^(sshS|s)ecrets$/.test(String(path.at(-1))))
  );
}

function afterOverlays(
  context: RuleContext,
  manifest: WrittenObject,
  schemas: Schemas,
  problems: readonly SchemaProblem[],
): readonly SchemaProblem[] {
  if (context.source === 'built') return problems;
  const { isFragment, isTemplate, builds } = overlaid(context, manifest);
  if (isTemplate) return [];
  const partial = validateObject(manifest.value, schemas, { partial: true });
  const wrong = new Set(partial.status === 'problems' ? partial.problems.map(({ message }) => message) : []);
  // A Kustomization that nothing applies may be a patch for another repository, or wait for one.
  const isOpenEnded = manifest.kind === 'Kustomization';
  const finished = isOpenEnded ? builds.filter(({ applier }) => applier.kind !== 'kustomize') : builds;
  return problems.filter(({ message, path }) => {
    if (wrong.has(message)) return builds.length === 0 || builds.some(({ object }) => !isOverwritten(object, path));
    if (finished.length === 0) return !isFragment && !isOpenEnded;
    return finished.some(({ object }) => !isOverwritten(object, path) && !mayBeOverwritten(object, path));
  });
}

function respell(document: Document, { root }: WrittenObject, { kind, span, suggestion }: SchemaProblem): Fix[] {
  if (suggestion === undefined) return [];
  const title = `Change it to ${suggestion}`;
  if (blockOf(document, root))
    return kind === 'unknown-field' ? [{ title, action: 'renameKey', argument: suggestion }] : [];
  const quote = /^["']/.exec(document.text.slice(span.start, span.end))?.[0] ?? '';
  return [editFix(title, document, [{ span, text: quote + suggestion + quote }])];
}
