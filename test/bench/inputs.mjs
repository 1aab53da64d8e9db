// Generated input. Every encrypted file has a data key of its own, as in a real repository.
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { importTypeScript } from '../../scripts/import-typescript.mjs';

const { encrypted, myKey, sopsConfig } = await importTypeScript('test/bench/encryption.ts');

const root = realpathSync(mkdtempSync(join(tmpdir(), 'keyloupe-bench-')));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

// Without the user's variables: NODE_EXTRA_CA_CERTS alone triples Node's start-up.
export const env = {
  PATH: process.env.PATH,
  HOME: root,
  SOPS_AGE_KEY: myKey.identity,
  SOPS_DISABLE_VERSION_CHECK: '1',
};
export { encrypted };

export function folderOf(files) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, text] of Object.entries({ '.sops.yaml': sopsConfig(), ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const randomValue = () => `v${randomBytes(16).toString('hex').slice(1)}`;

const entries = (count, indent) => times(count, (index) => `${indent}key-${index}: ${randomValue()}\n`).join('');

/** Indented by four, so that sops prints it back unchanged. */
export function flatSecret(count, name = 'bench') {
  return `apiVersion: v1\nkind: Secret\nmetadata:\n    name: ${name}\nstringData:\n${entries(count, '    ')}`;
}

export function nestedValues(maps, keys) {
  return `data:\n${times(maps, (index) => `    map-${index}:\n${entries(keys, '        ')}`).join('')}`;
}

export async function encryptedFiles(count) {
  const files = {};
  for (let index = 0; index < count; index++)
    files[`secrets/${index}.yaml`] = await encrypted(flatSecret(10, `s${index}`));
  return files;
}

const header = (apiVersion, kind, name) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;

export const deployment = (name) => `${header('apps/v1', 'Deployment', name)}spec:
  replicas: 2
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.org/${name}:1.0.0
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
`;

const appSecrets = new Map();

/** A Flux repository of apps with five resources and a kustomization each: six files an app. */
export async function fluxRepository(apps) {
  const files = {
    'apps/kustomization.yaml': `resources:\n${times(apps, (index) => `  - app-${index}\n`).join('')}`,
    'clusters/prod/apps.yaml': `${header('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps')}  namespace: flux-system
spec:
  interval: 10m
  path: ./apps
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
  decryption: { provider: sops, secretRef: { name: sops-age } }
`,
  };
  for (const name of times(apps, (index) => `app-${index}`)) {
    if (!appSecrets.has(name)) appSecrets.set(name, await encrypted(flatSecret(3, name)));
    const resources = {
      'deployment.yaml': deployment(name),
      'service.yaml': `${header('v1', 'Service', name)}spec:\n  selector:\n    app: ${name}\n  ports:\n    - port: 80\n`,
      'account.yaml': header('v1', 'ServiceAccount', name),
      'config.yaml': `${header('v1', 'ConfigMap', name)}data:\n  level: info\n`,
      'secret.sops.yaml': appSecrets.get(name),
    };
    for (const [file, text] of Object.entries(resources)) files[`apps/${name}/${file}`] = text;
    files[`apps/${name}/kustomization.yaml`] = `namespace: ${name}\nresources:\n${Object.keys(resources)
      .map((file) => `  - ${file}\n`)
      .join('')}`;
  }
  return files;
}
