// Manifests for tests of tenants and RBAC.
import { binding, documents, kustomization, role } from '../../scripts/demo/manifests.mjs';

export * from '../../scripts/demo/manifests.mjs';

export const tenant = (name) =>
  documents(
    `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${name}\n  labels: { toolkit.fluxcd.io/tenant: ${name} }\n`,
    `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n  namespace: ${name}\n  labels: { toolkit.fluxcd.io/tenant: ${name} }\n`,
  );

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
