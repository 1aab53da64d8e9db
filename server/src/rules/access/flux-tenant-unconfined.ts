import { setValue, textAt } from '../../document';
import type { Scope, Tenant } from '../../analysis/access';
import { type BuiltObject, doubtAbout, finalIdentity } from '../../deploy';
import { objectOf, originAt, settingAt, valueAt } from '../../kubernetes';
import { editFix, type Fix, type Related, type Rule, type RuleContext } from '../rule';
import { type Located, mentions, perScope } from '../shared/access';
import { unlessRefused } from '../shared/fixes';
import { relatedAt } from '../shared/flux';

interface Found extends Located {
  readonly message: string;
  readonly related?: readonly Related[];
  readonly lacksAccount?: { readonly object: BuiltObject; readonly tenant: Tenant };
}

const unconfined = perScope(function* ({ kustomizations, tenants, controller }: Scope): Iterable<Found> {
  for (const { object, implied } of kustomizations) {
    const namespace = object && finalIdentity(object).namespace;
    const tenant = namespace === undefined ? undefined : tenants.get(namespace);
    if (!object || !tenant || implied) continue;

    const isConfined = (field: string): unknown =>
      valueAt(object.value, 'spec', field)
        ? textAt(object.value, 'spec', field) !== ''
        : doubtAbout(object, 'spec', field);
    if (!controller.defaultAccount && !['serviceAccountName', 'kubeConfig'].some(isConfined)) {
      const unless = controller.visible
        ? ''
        : ', unless the controller has a --default-service-account that the repository does not show';
      yield {
        origin: originAt(object.value, 'metadata', 'name'),
        message: `This Kustomization of the tenant ${tenant.name} names no service account, so Flux applies it as cluster-admin${unless}. Set spec.serviceAccountName.`,
        lacksAccount: { object, tenant },
      };
    }

    const other = settingAt(object.value, 'spec', 'sourceRef', 'namespace');
    const { noCrossNamespace } = controller;
    if (
      other &&
      other.value !== namespace &&
      noCrossNamespace &&
      !doubtAbout(object, 'spec', 'sourceRef', 'namespace')
    ) {
      yield {
        origin: other.span,
        message: `Flux refuses a source in ${other.value} for a Kustomization in ${namespace}, because of ${noCrossNamespace.name}. Give the tenant ${tenant.name} a source in its own namespace.`,
        related: [relatedAt(noCrossNamespace.origin, 'References across namespaces are turned off here.')],
      };
    }
  }
});

export const rule: Rule = {
  id: 'flux-tenant-unconfined',
  severity: 'warning',
  summary: "A tenant's Kustomization has no service account, or refers across namespaces under lockdown.",
  doc: `A Kustomization without \`spec.serviceAccountName\` is applied with the controller's own rights, which are cluster-admin. Whoever can push to its source can then read every Secret in the cluster. Name the tenant's service account, or start kustomize-controller with \`--default-service-account\`.

Under \`--no-cross-namespace-refs=true\`, a \`sourceRef\` to another namespace is refused and nothing is applied.`,
  *check(context) {
    if (!mentions(context.document, /kustomize\.toolkit\.fluxcd\.io\/|sourceRef|^name(Pre|Suf)fix:/m)) return;
    for (const found of unconfined(context)) {
      const [{ origin, message, related }] = found;
      yield { span: origin, message, related, fixes: nameAccount(context, found) };
    }
  },
};

/** Only when one account fits every place where the Kustomization is applied. */
function nameAccount({ document }: RuleContext, found: readonly [Found, ...Found[]]): Fix[] {
  const source = found[0].lacksAccount?.object.source;
  const [account, other] = new Set(found.flatMap(({ lacksAccount }) => [...(lacksAccount?.tenant.accounts ?? [])]));
  if (!account || other || source?.file !== document.path || source.encrypted) return [];
  if (objectOf(document.roots[source.document]).kind !== 'Kustomization') return [];
  const address = { root: source.document, path: ['spec', 'serviceAccountName'] };
  return unlessRefused(() => [
    editFix(`Apply it as the service account ${account}`, document, setValue(document, address, account)),
  ]);
}
