// Manifests for tests of tenants and RBAC.

export const RBAC = 'rbac.authorization.k8s.io';
export const documents = (...manifests) => manifests.join('---\n');

export const tenant = (name) =>
  documents(
    `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${name}\n  labels: { toolkit.fluxcd.io/tenant: ${name} }\n`,
    `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n  namespace: ${name}\n  labels: { toolkit.fluxcd.io/tenant: ${name} }\n`,
  );

/** Subjects are `Group devs` or `ServiceAccount namespace/name`. With no namespace it is a ClusterRoleBinding. */
export function binding(name, namespace, roleName, ...subjects) {
  const items = subjects.map((subject) => {
    const [kind, first, second] = subject.split(/[ /]/);
    return `  - kind: ${kind}\n    name: ${second ?? first}\n${second ? `    namespace: ${first}\n` : ''}`;
  });
  return `apiVersion: ${RBAC}/v1
kind: ${namespace ? '' : 'Cluster'}RoleBinding
metadata:
  name: ${name}
${namespace ? `  namespace: ${namespace}\n` : ''}roleRef:
  apiGroup: ${RBAC}
  kind: ClusterRole
  name: ${roleName}
subjects:
${items.join('')}`;
}

export function role(name, into, verbs, resources, group = '""', more = '') {
  const labels = into.map((one) => `    ${RBAC}/aggregate-to-${one}: "true"\n`).join('');
  return `apiVersion: ${RBAC}/v1
kind: ClusterRole
metadata:
  name: ${name}
${labels && `  labels:\n${labels}`}rules:
  - apiGroups: [${group}]
    resources: [${resources}]
    verbs: [${verbs}]
${more}`;
}

export const kustomization = (name, namespace, path, spec = '') => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: ${name}
  namespace: ${namespace}
spec:
  interval: 10m
  prune: true
  path: ${path}
  sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }
${spec}`;

export const decryptsWith = (secret) => `  decryption:\n    provider: sops\n    secretRef:\n      name: ${secret}\n`;

export const overlay = (resources, more = '') =>
  `apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [${resources}]\n${more}`;

export const controllerFlag = (flag) => `  - target: { kind: Deployment, name: kustomize-controller }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: ${flag}
`;

const FLUX_GROUPS = 'kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io';
const CONTROLLER = `apiVersion: apps/v1
kind: Deployment
metadata: { name: kustomize-controller, namespace: flux-system }
spec:
  selector: { matchLabels: { app: kustomize-controller } }
  template:
    spec:
      containers:
        - { name: manager, args: [--log-level=info] }
`;
const SOURCE = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { name: flux-system, namespace: flux-system }
spec: { interval: 1m, url: https://git.example.org/fleet }
`;

/** A bootstrapped cluster, which applies everything else in its folder. */
export function cluster(name = 'prod', patches = '') {
  return {
    [`clusters/${name}/flux-system/gotk-components.yaml`]: documents(
      role('flux-view', ['view', 'edit', 'admin'], 'get, list, watch', '"*"', FLUX_GROUPS),
      role('flux-edit', ['edit', 'admin'], 'create, delete, patch, update', '"*"', FLUX_GROUPS),
      binding('cluster-reconciler', undefined, 'cluster-admin', 'ServiceAccount flux-system/kustomize-controller'),
      CONTROLLER,
    ),
    [`clusters/${name}/flux-system/gotk-sync.yaml`]: documents(
      SOURCE,
      kustomization('flux-system', 'flux-system', `./clusters/${name}`),
    ),
    [`clusters/${name}/flux-system/kustomization.yaml`]: overlay(
      'gotk-components.yaml, gotk-sync.yaml',
      patches && `patches:\n${patches}`,
    ),
  };
}
