import {
  type Absence,
  absenceOf,
  isExternal,
  type MadeSecret,
  type SecretIndex,
  type Use,
} from '../../analysis/references';
import { type Document, itemsOf, nodeAt, renderYaml, setValue, textAt } from '../../document';
import { basename, dirname, resolve } from '../../paths';
import { createFile, KUSTOMIZATION_NAMES, PROJECT_CONFIG_NAME, type Repository } from '../../repository';
import { editFix, type Fix, type NotChecked, type Report, type Rule, type RuleContext } from '../rule';
import { unlessRefused } from '../shared/fixes';
import { changeTo, fileOf, isApplied, judgeUses, madeHere, qualified, withUse } from './uses';

export const rule: Rule = {
  id: 'secret-not-found',
  severity: 'warning',
  only: withUse,
  summary: 'Something names a Secret that it will not find, and the files show which one was meant.',
  doc: `Charts, operators and people make many Secrets that no file shows, so a name that nothing here makes is no finding: \`check --verbose\` lists those. This rule reports a name only with more evidence:

- It is one slip from a Secret in that namespace.
- The Secret's file lies beside its user, and no kustomization lists it.
- The Secret lands in another namespace.
- The name is that of a SealedSecret's template, an ExternalSecret or a Certificate, whose Secret is called otherwise.
- With \`--staged\` or \`--since\`, the change removes the Secret.

If the Secret is made outside the repository, list it under \`external\` in \`.keyloupe.yaml\`. A use marked \`optional\` is not reported.`,
  check: (context) =>
    judgeUses(
      context,
      (use, index) => judge(context, index, use),
      ({ nameAt }) => nameAt,
    ),
};

function judge(context: RuleContext, index: SecretIndex, use: Use): Report | NotChecked | undefined {
  const { repository } = context;
  const { name, nameAt, optional, secrets } = use;
  if (!name || !nameAt || optional || secrets.length > 0 || isExternal(repository, use)) return undefined;
  const absence = absenceOf(index, use);
  if (absence?.cause === 'renamed') return undefined;
  const fixes = listAsExternal(repository, use);
  if (absence && (isApplied(repository, use) || absence.cause !== 'elsewhere')) {
    const explained = explain(context, use, absence);
    return { span: nameAt, ...explained, fixes: [...explained.fixes, ...fixes], related: [madeHere(absence.secret)] };
  }
  const removed = removedSecret(context, use);
  if (removed) {
    const message = `This change takes away the Secret ${qualified(use)}, which ${fileOf(repository, removed)} made. Keep it, or change this use.`;
    return { span: nameAt, message, fixes };
  }
  return {
    notChecked: `Nothing in this repository makes the Secret ${qualified(use)}. If a chart, an operator or a person does, list it under external in ${PROJECT_CONFIG_NAME}.`,
  };
}

function explain(context: RuleContext, use: Use, { cause, secret }: Absence): { message: string; fixes: Fix[] } {
  const { repository } = context;
  const { name, namespace, reference } = use;
  const rename =
    reference && secret.name && use.purpose !== 'copy' ? changeTo(context, reference.name, secret.name) : [];
  switch (cause) {
    case 'unapplied':
      return {
        message: `${fileOf(repository, secret)} makes the Secret ${name}, but is not applied with this file. List it in a kustomization.`,
        fixes: listInKustomization(repository, use, secret),
      };
    case 'elsewhere': {
      const remedy = secret.copiedTo ? `Let its annotations copy it to ${namespace}.` : 'Put the two in one namespace.';
      return {
        message: `The Secret ${name} lands in the namespace ${secret.namespace}, but this looks for it in ${namespace}. ${remedy}`,
        fixes: [],
      };
    }
    case 'misnamed': {
      const { kind } = secret.maker;
      const why =
        kind === 'SealedSecret'
          ? `The controller ignores the name ${name} in a SealedSecret's template`
          : `${name} is the name of the ${kind}`;
      return { message: `${why}: its Secret is called ${secret.name}. Ask for that.`, fixes: rename };
    }
    default:
      return {
        message: `Nothing here makes the Secret ${qualified(use)}. Did you mean ${secret.name}?`,
        fixes: rename,
      };
  }
}

/** What the same use found before the change that is being checked. */
function removedSecret({ earlier, repository }: RuleContext, use: Use): MadeSecret | undefined {
  if (!earlier || !isApplied(repository, use)) return undefined;
  const isSame = ({ name, namespace, site }: Use): boolean =>
    name === use.name && namespace === use.namespace && site.cluster?.name === use.site.cluster?.name;
  return earlier().usesIn(use.at.file).find(isSame)?.secrets[0];
}

function listInKustomization({ files }: Repository, { applier }: Use, { maker, site }: MadeSecret): Fix[] {
  const { file } = maker.source;
  const beside = KUSTOMIZATION_NAMES.map((name) => resolve(dirname(file), name));
  const path = applier?.uses.find((one) => beside.includes(one.file))?.file;
  const kustomization = path && site.isLoose ? files.document(path) : undefined;
  if (!kustomization) return [];
  const isDotted = textAt(kustomization.roots[0], 'resources', 0)?.startsWith('./');
  const entry = `${isDotted ? './' : ''}${basename(file)}`;
  return append(`List ${basename(file)} in ${basename(kustomization.path)}`, kustomization, 'resources', entry);
}

function listAsExternal(repository: Repository, { name, namespace, at }: Use): Fix[] {
  const entry = `${namespace ?? '*'}/${name}`;
  const title = `Say that ${entry} is made outside this repository`;
  const [config] = repository.config(at.file).documents;
  if (config) return append(title, config, 'external', entry);
  const text = renderYaml(new Map([['external', [entry]]]));
  return [{ title, changes: [createFile(resolve(repository.root, PROJECT_CONFIG_NAME), text)] }];
}

function append(title: string, document: Document, field: string, entry: string): Fix[] {
  const path = [field, itemsOf(nodeAt(document.roots[0], field)).length];
  return unlessRefused(() => [editFix(title, document, setValue(document, { root: 0, path }, entry))]);
}
