// Roles, bindings and Flux Kustomizations, for the demo and for the tests.

export const RBAC = 'rbac.authorization.k8s.io';
export const documents = (...manifests) => manifests.join('---\n');

/** Subjects are `Group devs` or `ServiceAccount namespace/name`. With no namespace it is a ClusterRoleBinding. */
export function binding(name, namespace, roleName, ...subjects) {
  const items = subjects.map((subject) => {
    const [kind, first, second] = subject.split(/[ /]/);
    const where = second ? `    namespace: ${first}\n` : kind === 'ServiceAccount' ? '' : `    apiGroup: ${RBAC}\n`;
    return `  - kind: ${kind}\n    name: ${second ?? first}\n${where}`;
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
