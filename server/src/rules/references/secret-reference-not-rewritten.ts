import {
  absenceOf,
  INFLATED_CHART,
  isExternal,
  type MadeSecret,
  type SecretIndex,
  type Use,
} from '../../analysis/references';
import { followsName } from '../../deploy';
import { setValue } from '../../document';
import { editFix, type Fix, type Report, type Rule, type RuleContext } from '../rule';
import { unlessRefused } from '../shared/fixes';
import { judgeUses, madeHere, severityOf, writtenAt, withUse } from './uses';

export const rule: Rule = {
  id: 'secret-reference-not-rewritten',
  severity: 'error',
  only: withUse,
  summary: "kustomize changes a Secret's name, and leaves the old one in something that uses it.",
  doc: `A \`secretGenerator\` appends a hash to the name, and \`namePrefix\` and \`nameSuffix\` change it. kustomize then rewrites only the fields of Kubernetes' own kinds, only in the same build, and only for a plain Secret. A HelmRelease, a Flux source and every user of a SealedSecret keep the old name.

Turn the hash off with \`options: {disableNameSuffixHash: true}\`, or teach kustomize the field under \`configurations\`:

\`\`\`yaml
nameReference:
  - kind: Secret
    fieldSpecs:
      - kind: HelmRelease
        path: spec/valuesFrom/name
\`\`\`

After a prefix or a suffix it is a warning, since something else may make a Secret of the old name.`,
  check: (context) =>
    judgeUses(
      context,
      (use, index) => judge(context, index, use),
      ({ nameAt }) => nameAt,
    ),
};

function judge(context: RuleContext, index: SecretIndex, use: Use): Report | undefined {
  const { name, nameAt: span, secrets, optional, user } = use;
  if (!span || optional || user.kind === INFLATED_CHART || isExternal(context.repository, use)) return undefined;
  const [hashed] = secrets;
  if (
    hashed &&
    secrets.every(({ maker, site }) => maker.hashSuffix && site === use.site) &&
    !followsName(user, use.reference?.path ?? [])
  ) {
    if (use.reference?.evidence === 'guess') return undefined;
    const why =
      hashed.applier === use.applier ? `does not know this field of the ${user.kind}` : 'builds this file apart';
    const remedy = hashed.applier === use.applier ? ', or add a nameReference' : '';
    return {
      span,
      severity: severityOf(context.repository, use),
      message: `kustomize appends a hash to the name of the Secret ${name}, and ${why}, so this finds nothing. Turn the hash off${remedy}.`,
      related: [madeHere(hashed)],
      fixes: turnHashOff(context, hashed),
    };
  }
  const absence = absenceOf(index, use);
  if (absence?.cause !== 'renamed') return undefined;
  const { secret } = absence;
  return {
    span,
    severity: 'warning',
    message: `kustomize renames the ${secret.maker.kind} ${name} to ${secret.name}, and leaves this as it is. Add a nameReference for this field of the ${user.kind}.`,
    related: [madeHere(secret)],
  };
}

function turnHashOff({ repository }: RuleContext, { maker }: MadeSecret): Fix[] {
  const kustomization = maker.inputs && repository.files.document(maker.source.file);
  const generator = kustomization && writtenAt(kustomization, maker.value);
  if (!kustomization || generator?.path[0] !== 'secretGenerator') return [];
  const address = { root: generator.root, path: [...generator.path, 'options', 'disableNameSuffixHash'] };
  return unlessRefused(() => [
    editFix('Turn the hash off', kustomization, setValue(kustomization, address, { literal: 'true' })),
  ]);
}
