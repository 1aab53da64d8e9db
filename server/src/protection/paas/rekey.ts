import { formatPath } from '../../document';
import { basename } from '../../paths';
import { holdsListed } from '../../repository/listed';
import { isPaasObject, paasObjectsIn } from '../../schemes/paas';
import { attempt } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';
import type { NewPublicKey, RekeyOptions } from '../rekey';
import { configuredPublicKey, readPublicKey } from './public-key';
import { reencryptDocument } from './reencrypt';

export function newOperatorKey(workspace: Workspace, { paasKey }: RekeyOptions): NewPublicKey | undefined {
  if (!paasKey) return undefined;
  const key = readPublicKey(workspace, paasKey);
  return {
    intent: `encrypt again for ${basename(paasKey)}`,
    section: 'paas',
    file: paasKey,
    pem: key.export({ type: 'spki', format: 'pem' }).toString(),
    namesAnother: (path) => attempt(() => configuredPublicKey(workspace, path))?.equals(key) === false,
    kinds: /^kind: *["']?Paas(N[Ss])?\b/m,
    appliesTo: (document) =>
      paasObjectsIn(document).some(({ secrets }) => secrets.length > 0) || holdsListed(document, isPaasObject),
    async move(document, keys) {
      const { changes, failed } = await reencryptDocument(workspace, document, paasKey, keys);
      return { changes, unopened: failed.map((value) => formatPath(value.path)), separable: true };
    },
  };
}
