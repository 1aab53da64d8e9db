// A Paas and a PaasNS with a deploy key at three levels. The person in the demo also holds the operator's key.
import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';

const SHARED = 'ssh://git@git.example.org/portal/config.git';
const REPORTS = 'ssh://git@git.example.org/portal/reports.git';

function deployKey(indent) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const lines = privateKey.export({ type: 'sec1', format: 'pem' }).trimEnd();
  return `|\n${lines.replace(/^/gm, ' '.repeat(indent))}`;
}

export function create({ write, append, encrypt, keyFiles, keyPath }) {
  // Smaller than the key of `keys generate paas`, which takes seconds to make.
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(keyPath('paas.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }), { mode: 0o600 });
  keyFiles.push(keyPath('paas.key'));
  write('portal/operator.pub', publicKey.export({ type: 'spki', format: 'pem' }));
  append('.keyloupe.yaml', 'paas:\n  - path: portal/**\n    publicKey: portal/operator.pub\n');

  encrypt(
    'portal/paas.yaml',
    `apiVersion: cpet.belastingdienst.nl/v1alpha2
kind: Paas
metadata:
  name: portal
spec:
  requestor: portal-team
  quota:
    limits.cpu: '8'
  secrets:
    ${SHARED}: ${deployKey(6)}
  capabilities:
    argocd:
      secrets:
        ${SHARED}: ${deployKey(10)}
  namespaces:
    dev: {}
`,
  );
  encrypt(
    'portal/reports.yaml',
    `apiVersion: cpet.belastingdienst.nl/v1alpha2
kind: PaasNS
metadata:
  name: reports
  namespace: portal-argocd
spec:
  secrets:
    ${REPORTS}: ${deployKey(6)}
`,
  );
}

export async function tour(server, show) {
  const file = 'portal/paas.yaml';
  await server.open(file);
  show(`Hover over the deploy key in ${file}`, await server.hover(file, `${SHARED}: `));
  const lines = (await server.view('template', file)).split('\n');
  const outline = lines.filter((line) => /^(#|---| {2}(name|namespace|url):)/.test(line));
  show("Each namespace's Argo CD repository Secrets, in outline", outline.join('\n'));
}
