import { isExternal, type SecretIndex, type Use } from '../../analysis/references';
import { doubtAbout } from '../../deploy';
import { insertEntries, type Node } from '../../document';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { listOf } from '../../workspace/action';
import { editFix, type Fix, type NotChecked, type Report, type Rule, type RuleContext } from '../rule';
import { unlessRefused } from '../shared/fixes';
import { changeTo, judgeUses, madeHere, qualified, severityOf, writtenAt, withUse } from './uses';

const MOST_FIXES = 3;

export const rule: Rule = {
  id: 'secret-key-missing',
  severity: 'error',
  only: withUse,
  summary: 'Something asks for a key that its Secret does not have.',
  doc: `A pod then stays in \`CreateContainerConfigError\`, and a release or an issuer never becomes ready. Correct the key, or add it to the Secret. A \`valuesFrom\` with no \`valuesKey\` asks for \`values.yaml\`.

It is an error when the Secret is made in the user's cluster and namespace and all its keys are known. It is a warning inside Helm values and unknown kinds, where a reference is recognised only by its shape. A use marked \`optional\` is not reported. Nor is a Secret that may get more keys, such as that of an ExternalSecret with \`dataFrom\`.`,
  check: (context) => judgeUses(context, (use, index) => judge(context, index, use)),
};

function judge(context: RuleContext, index: SecretIndex, use: Use): Report | NotChecked | undefined {
  const { key, secrets, reference, optional, user } = use;
  const [secret] = secrets;
  if (!key || !secret || !reference || optional || secrets.some(({ values }) => values.has(key))) return undefined;
  if (isExternal(context.repository, use)) return undefined;
  if (secrets.some(({ hasAllKeys }) => !hasAllKeys) || doubtAbout(user, ...reference.path.slice(0, -1)))
    return { notChecked: `Whether the Secret ${qualified(secret)} has the key ${key} is not known from the files.` };

  const keys = [...new Set(secrets.flatMap(({ values }) => [...values.keys()]))];
  const meant = nearMiss(key, keys);
  const isLoosely = reference.evidence === 'guess' || !index.reachableFrom(use).includes(secret);
  if (isLoosely && !meant) return undefined;
  const lacks = `The Secret ${qualified(secret)} has no key ${key}${reference.key ? '' : ', which is read by default'}.`;
  const choices = meant ? [meant] : keys.length <= MOST_FIXES ? keys : [];
  return {
    span: use.at,
    severity: severityOf(context.repository, use),
    message: `${lacks} ${meant ? `Did you mean ${meant}?` : `It has ${listOf(keys)}.`}`,
    related: [madeHere(secret)],
    fixes: choices.flatMap((one) =>
      reference.key ? changeTo(context, reference.key, one) : askFor(context, use, one),
    ),
  };
}

function askFor({ document }: RuleContext, { reference, purpose }: Use, key: string): Fix[] {
  const holder: Node | undefined = reference && writtenAt(document, reference.holder)?.node;
  if (purpose !== 'values' || holder?.kind !== 'map') return [];
  return unlessRefused(() => [
    editFix(`Add valuesKey: ${key}`, document, insertEntries(document, holder, new Map([['valuesKey', key]]))),
  ]);
}
