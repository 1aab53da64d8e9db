// A tenant with a key of its own, and who may do what in its namespace and the shop's. One binding gives too much.

const RBAC = 'rbac.authorization.k8s.io';
const TENANT = '  labels:\n    toolkit.fluxcd.io/tenant: reports\n';

function binding(name, namespace, role, subject) {
  const [kind, who] = subject.split(' ');
  const where = kind === 'ServiceAccount' ? `namespace: ${namespace}` : `apiGroup: ${RBAC}`;
  return `apiVersion: ${RBAC}/v1
kind: RoleBinding
metadata:
  name: ${name}
  namespace: ${namespace}
roleRef:
  apiGroup: ${RBAC}
  kind: ClusterRole
  name: ${role}
subjects:
  - kind: ${kind}
    name: ${who}
    ${where}
`;
}

function role(name, { into = [], groups, resources, verbs }) {
  const labels = into.map((one) => `    ${RBAC}/aggregate-to-${one}: "true"\n`).join('');
  return `apiVersion: ${RBAC}/v1
kind: ClusterRole
metadata:
  name: ${name}
${labels && `  labels:\n${labels}`}rules:
  - apiGroups: [${groups}]
    resources: [${resources}]
    verbs: [${verbs}]
`;
}

function kustomization(name, namespace, path, more = '') {
  return `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: ${name}
  namespace: ${namespace}
spec:
  interval: 10m
  path: ${path}
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }
${more}`;
}

export function create({ cli, write, read, encrypt, keyPath, recipients }) {
  const documents = (path, ...manifests) => write(path, manifests.join('---\n'));
  write('clusters/prod/tenants.yaml', kustomization('tenants', 'flux-system', './tenants'));
  write(
    'tenants/kustomization.yaml',
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n  - roles.yaml\n  - reports.yaml\n  - shop.yaml\n',
  );
  documents(
    'tenants/roles.yaml',
    role('gitops-edit', {
      into: ['edit', 'admin'],
      groups: 'kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io',
      resources: '"*"',
      verbs: 'create, update, patch, delete',
    }),
    role('job-runner', { groups: 'batch', resources: 'jobs', verbs: 'get, list, create' }),
  );
  documents(
    'tenants/shop.yaml',
    binding('support', 'shop', 'view', 'Group support-team'),
    binding('migrations', 'shop', 'job-runner', 'Group release-team'),
  );
  const confined =
    '  serviceAccountName: reports\n  targetNamespace: reports\n  decryption:\n    provider: sops\n    secretRef: { name: reports-age }\n';
  documents(
    'tenants/reports.yaml',
    `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: reports\n${TENANT}`,
    `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: reports\n  namespace: reports\n${TENANT}`,
    binding('reconciler', 'reports', 'admin', 'ServiceAccount reports'),
    binding('analysts', 'reports', 'edit', 'Group reports-team'),
    binding('exports', 'reports', 'job-runner', 'Group release-team'),
    kustomization('reports', 'reports', './apps/reports', confined),
  );

  const key = cli(['keys', 'generate', 'age', '--out', keyPath('reports-tenant.agekey')]).trim();
  recipients['reports-tenant'] = key;
  write('.keyloupe.yaml', read('.keyloupe.yaml').replace(/^recipients:\n/m, `$&  reports-tenant: ${key}\n`));
  write(
    'apps/reports/.sops.yaml',
    `creation_rules:\n  - encrypted_regex: ^(data|stringData)$\n    age:\n      - ${recipients['platform-team']}\n      - ${key}\n`,
  );
  write(
    'apps/reports/kustomization.yaml',
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n  - warehouse.sops.yaml\n',
  );
  encrypt(
    'apps/reports/warehouse.sops.yaml',
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: warehouse\ntype: Opaque\nstringData:\n  password: copper-meadow-58\n',
  );
}

export async function tour(server, show) {
  await server.open('tenants/roles.yaml');
  show(
    'Hover over an aggregation label in tenants/roles.yaml',
    await server.hover('tenants/roles.yaml', 'aggregate-to-edit'),
  );

  const file = 'apps/reports/warehouse.sops.yaml';
  const { keyGroups, routes } = await server.connection.sendRequest('keyloupe/accessPicture', {
    uri: server.uriOf(file),
  });
  const names = (nodes, separator) => nodes.map(({ name }) => name).join(separator);
  const readers = routes
    .flatMap((route) => route.readers)
    .map(({ subjects, how, chain }) => `${names(subjects, ', ')} ${how}, through ${names(chain, ' > ')}`);
  show(`Show Access on ${file}`, [`In git: ${names(keyGroups.flat(), ', ')}`, ...readers].join('\n'));
}
