import { ARGO_LABEL, type MadeSecret } from '../../analysis/references';
import { setValue, textAt } from '../../document';
import { type Scalar, settingAt } from '../../kubernetes';
import { nearMiss } from '../../kubernetes/schemas/spelling';
import { editFix, type Fix, type Report, type Rule, type RuleContext } from '../rule';
import { unlessRefused } from '../shared/fixes';
import { merged } from '../shared/flux';
import { changeTo, indexFor, secretsMadeIn, writtenAt, withMaker } from './uses';

/** For each value of the label, the key without which Argo CD cannot use the Secret. */
const NEEDED_KEYS = new Map([
  ['repository', 'url'],
  ['repo-creds', 'url'],
  ['repository-write', 'url'],
  ['repo-write-creds', 'url'],
  ['cluster', 'server'],
]);
const LOGIN_KEYS = ['password', 'sshPrivateKey', 'githubAppPrivateKey'];

export const rule: Rule = {
  id: 'argo-secret-label',
  severity: 'warning',
  only: withMaker,
  summary: 'Argo CD will not find, or cannot use, the login in this Secret.',
  doc: `Argo CD finds the logins of repositories and clusters by the label \`${ARGO_LABEL}\` on the Secret. On a SealedSecret, and on an ExternalSecret with a template, the label belongs in the template: one on the object itself never reaches the Secret.

It also reports a misspelt value of the label, a labelled Secret with no \`url\` or \`server\`, and a login in Argo CD's namespace that has no label and no user.`,
  check: (context) => merged(secretsMadeIn(context).flatMap((secret) => judge(context, secret) ?? [])),
};

function judge(context: RuleContext, secret: MadeSecret): Report | undefined {
  const { maker, metadata, values, hasAllKeys, namespace, nameAt } = secret;
  const isHere = ({ span }: Pick<Scalar, 'span'>): boolean => span.file === context.document.path;
  if (maker.doubts.length > 0 || secret.isShared) return undefined;
  const label = settingAt(metadata, 'labels', ARGO_LABEL);
  if (label) return isHere(label) ? judgeLabel(context, secret, label) : undefined;

  const outer = settingAt(maker.value, 'metadata', 'labels', ARGO_LABEL);
  if (outer && isHere(outer)) {
    const message = `This label stays on the ${maker.kind}, so Argo CD does not find the Secret. Put it in the template's metadata.`;
    return { span: outer.span, message, fixes: addToTemplate(context, secret, outer) };
  }
  const isLogin = hasAllKeys && values.has('url') && LOGIN_KEYS.some((key) => values.has(key));
  const isIdle = isLogin && indexFor(context)?.usesOf(secret).length === 0;
  const isOwn = textAt(metadata, 'labels', 'app.kubernetes.io/part-of') === 'argocd';
  if (!isIdle || isOwn || !/^(argo-?cd|openshift-gitops)$/.test(namespace ?? '') || !isHere({ span: nameAt }))
    return undefined;
  return {
    span: nameAt,
    message: `Argo CD finds a repository's login only by the label ${ARGO_LABEL}: repository. Add it.`,
  };
}

function judgeLabel(context: RuleContext, { values, hasAllKeys }: MadeSecret, label: Scalar): Report | undefined {
  const needed = NEEDED_KEYS.get(label.value);
  const meant = needed ? undefined : nearMiss(label.value, [...NEEDED_KEYS.keys()]);
  if (meant) {
    const message = `Argo CD does not know this type. Did you mean ${meant}?`;
    return { span: label.span, message, fixes: context.opened.length > 0 ? [] : changeTo(context, label, meant) };
  }
  if (!needed || !hasAllKeys || values.has(needed)) return undefined;
  return { span: label.span, message: `Argo CD needs the key ${needed} in a Secret with this label. Add it.` };
}

function addToTemplate({ document }: RuleContext, { maker }: MadeSecret, label: Scalar): Fix[] {
  const written = maker.source.encrypted ? undefined : writtenAt(document, label);
  if (written?.path[0] !== 'metadata') return [];
  const template = maker.kind === 'SealedSecret' ? ['spec', 'template'] : ['spec', 'target', 'template'];
  const address = { root: written.root, path: [...template, 'metadata', 'labels', ARGO_LABEL] };
  return unlessRefused(() => [
    editFix('Add the label to the template', document, setValue(document, address, label.value)),
  ]);
}
