// A tenant with a key of its own, and who may do what in its namespace and the shop's. One binding gives too much.
import { binding, documents, kustomization, role } from '../manifests.mjs';

const FLUX_GROUPS = 'kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io';
const TENANT = '  labels:\n    toolkit.fluxcd.io/tenant: reports\n';

export function create({ cli, write, read, encrypt, keyPath, recipients }) {
  const writeAll = (path, ...manifests) => write(path, documents(...manifests));
  write('clusters/prod/tenants.yaml', kustomization('tenants', 'flux-system', './tenants'));
  write(
    'tenants/kustomization.yaml',
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n  - roles.yaml\n  - reports.yaml\n  - shop.yaml\n',
  );
  writeAll(
    'tenants/roles.yaml',
    role('gitops-edit', ['edit', 'admin'], 'create, update, patch, delete', '"*"', FLUX_GROUPS),
    role('job-runner', [], 'get, list, create', 'jobs', 'batch'),
  );
  writeAll(
    'tenants/shop.yaml',
    binding('support', 'shop', 'view', 'Group support-team'),
    binding('migrations', 'shop', 'job-runner', 'Group release-team'),
  );
  const confined =
    '  serviceAccountName: reports\n  targetNamespace: reports\n  decryption:\n    provider: sops\n    secretRef: { name: reports-age }\n';
  writeAll(
    'tenants/reports.yaml',
    `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: reports\n${TENANT}`,
    `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: reports\n  namespace: reports\n${TENANT}`,
    binding('reconciler', 'reports', 'admin', 'ServiceAccount reports/reports'),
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
