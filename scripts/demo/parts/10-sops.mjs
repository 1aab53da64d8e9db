// A small Flux repository with SOPS files: sound ones, one for another team, and two with a mistake.

const secret = (name, values) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\ntype: Opaque\n${values}`;

export function create({ cli, write, read, append, encrypt, keyFiles, keyPath, recipients }) {
  for (const name of ['platform-team', 'prod-cluster', 'payments-team']) {
    recipients[name] = cli(['keys', 'generate', 'age', '--out', keyPath(`${name}.agekey`)]).trim();
  }
  keyFiles.push(keyPath('platform-team.agekey'));
  const names = Object.entries(recipients).map(([name, key]) => `  ${name}: ${key}\n`);
  append('.keyloupe.yaml', `recipients:\n${names.join('')}`);
  const age = (team) => `    age:\n      - ${recipients[team]}\n      - ${recipients['prod-cluster']}\n`;
  const selector = '    encrypted_regex: ^(data|stringData)$\n';
  write(
    '.sops.yaml',
    `creation_rules:
  - path_regex: payments[^/]*\\.yaml$
${selector}${age('payments-team')}  - path_regex: \\.ya?ml$
${selector}${age('platform-team')}  - path_regex: \\.env$
${age('platform-team')}`,
  );

  const url = Buffer.from('postgres://shop@db.shop.svc:5432/shop').toString('base64');
  encrypt(
    'apps/shop/database.sops.yaml',
    secret('database', `stringData:\n  username: shop\n  password: tulip-orchard-42\ndata:\n  url: ${url}\n`),
  );
  encrypt('apps/shop/payments.sops.yaml', secret('payments', 'stringData:\n  api-key: only-for-the-payments-team\n'));
  encrypt('apps/shop/settings.env', 'SESSION_SECRET=granite-lantern-7\n');
  write('apps/shop/mail.yaml', secret('mail', 'stringData:\n  host: smtp.example.org\n  password: marble-harbour-9\n'));
  encrypt('apps/shop/cache.sops.yaml', secret('cache', 'stringData:\n  password: velvet-compass-3\n'));
  write('apps/shop/cache.sops.yaml', read('apps/shop/cache.sops.yaml').replace('name: cache', 'name: redis'));

  write(
    'apps/shop/kustomization.yaml',
    `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
  - cache.sops.yaml
  - database.sops.yaml
  - mail.yaml
  - payments.sops.yaml
secretGenerator:
  - name: settings
    envs: [settings.env]
`,
  );
  write(
    'clusters/prod/shop.yaml',
    `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/shop
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
  decryption:
    provider: sops
    secretRef: { name: sops-age }
`,
  );
}

export async function tour(server, show) {
  const file = 'apps/shop/database.sops.yaml';
  await server.open(file);
  show(`Hover over the password in ${file}`, await server.hover(file, 'password: ENC'));

  const before = server.text(file);
  await server.change(file, before.replace(/password: ENC.*/, 'password: a-new-password'));
  await server.run('encryptSelection', file, ['a-new-password']);
  const changed = server
    .text(file)
    .split('\n')
    .filter((line) => !before.includes(line));
  show('Type a new password over it and encrypt the selection; these lines change', changed.join('\n'));
}
