import { it } from 'vitest';
import { clusterPrograms } from '../../scripts/cluster.mjs';
import { describeWith } from '../support/tools';
import { expectAgreement, manifest } from './rbac-oracle';

const apiGroups = ['kustomize.toolkit.fluxcd.io', 'source.toolkit.fluxcd.io'];

function role(name, verbs, into) {
  const labels = Object.fromEntries(into.map((one) => [`rbac.authorization.k8s.io/aggregate-to-${one}`, 'true']));
  return manifest('ClusterRole', { name, labels }, { rules: [{ apiGroups, resources: ['*'], verbs }] });
}

function binding(roleName, account) {
  const subjects = [{ kind: 'ServiceAccount', name: account, namespace: 'flux-system' }];
  return manifest(
    'ClusterRoleBinding',
    { name: account },
    { roleRef: { kind: 'ClusterRole', name: roleName }, subjects },
  );
}

describeWith(clusterPrograms, 'RBAC against a real API server', () => {
  it('agrees on aggregated rules and on every generated question', async () => {
    await expectAgreement([
      role('gitops-reader', ['get', 'list'], ['view']),
      role('gitops-writer', ['create', 'patch', 'delete'], ['edit', 'admin']),
      role('gitops-controller', ['*'], []),
      binding('gitops-controller', 'source-controller'),
      binding('cluster-admin', 'kustomize-controller'),
    ]);
  });
});
