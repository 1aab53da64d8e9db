import { basename } from '../../paths';
import { holdsListed } from '../../repository/listed';
import { isSealedSecret, requireUnexpired, sealedSecretsIn } from '../../schemes/sealed';
import { attempt } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';
import type { NewPublicKey, RekeyOptions } from '../rekey';
import { currentCertificate, loadCertificate } from './certificates';
import { ownValues } from './raw/read';
import { resealRaw } from './raw/write';
import { resealDocument } from './reseal';

export function newCertificate(workspace: Workspace, { cert }: RekeyOptions): NewPublicKey | undefined {
  if (!cert) return undefined;
  const certificate = requireUnexpired(loadCertificate(workspace, cert), workspace.host.now());
  return {
    intent: `seal again for ${basename(cert)} (${certificate.fingerprint})`,
    section: 'sealedSecrets',
    file: cert,
    pem: certificate.pem,
    namesAnother(path) {
      const current = attempt(() => currentCertificate(workspace, path));
      return current !== undefined && current.fingerprint !== certificate.fingerprint;
    },
    kinds: /^kind: *["']?SealedSecret\b/m,
    appliesTo: (document) =>
      sealedSecretsIn(document).length + ownValues(document).length > 0 || holdsListed(document, isSealedSecret),
    async move(document, keys) {
      const whole = await resealDocument(workspace, document, certificate, keys);
      const raw = await resealRaw(workspace, document, certificate, keys);
      const unopened = [...whole.unopened.map(({ key }) => key), ...raw.unopened];
      return { changes: [...whole.changes, ...raw.changes], unopened, separable: unopened.length === 0 };
    },
  };
}
