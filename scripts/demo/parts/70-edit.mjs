// A Secret with a whole configuration file in it, for Edit Decrypted.

const FILE = 'apps/billing/config.sops.yaml';

export function create({ encrypt, write }) {
  const token = Buffer.from('amber-thistle-5').toString('base64');
  encrypt(
    FILE,
    `apiVersion: v1
kind: Secret
metadata:
  name: billing
stringData:
  config.yaml: |
    smtp:
      host: smtp.example.org
      password: cobalt-meadow-8
data:
  token: ${token}
`,
  );
  write(
    'apps/billing/kustomization.yaml',
    'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nnamespace: billing\nresources:\n  - config.sops.yaml\n',
  );
}

export async function tour(server, show) {
  await server.open(FILE);
  // With `unsaved`, the result goes to the open buffer and not to the disk.
  const send = (method, params) =>
    server.connection.sendRequest(method, { uri: server.uriOf(FILE), unsaved: true, ...params });
  const opened = await send('keyloupe/openPlaintext', { part: { decoded: true } });
  show(`Edit ${FILE} decrypted, with its data decoded`, opened.text);

  await send('keyloupe/writePlaintext', { ...opened, text: opened.text.replace('amber-thistle-5', 'a-new-token') });
  const lines = server.text(FILE).split('\n');
  show('Change the token and save; these lines change', lines.filter((line) => !opened.base.includes(line)).join('\n'));
}
