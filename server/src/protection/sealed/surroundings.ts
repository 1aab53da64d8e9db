// Finding a file's SealedSecrets, together with the names that their values may have been sealed for.
import { remember } from '../../collections';
import { ByDocument, type Document } from '../../document';
import { basename, dirname } from '../../paths';
import { factsOfFiles, mayHoldSecrets, type Repository } from '../../repository';
import { destinationsOf } from '../../analysis/sealed-secrets';
import {
  type Binding,
  distinctBindings,
  notedBinding,
  type Placed,
  type SealedEnvelope,
  sealedEnvelope,
  sealedSecretsIn,
  type Surroundings,
} from '../../schemes/sealed';
import { sopsEnvelopes } from '../../schemes/sops';
import { attempt } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';
import { knownCertificate } from './certificates';

const MAX_COPIES = 8;
const CIPHERTEXT_START = /(?<![\w+/])[AB][A-Za-z0-9+/]{39}/g;

const envelopes = new ByDocument<readonly SealedEnvelope[]>();
const CIPHERTEXT_STARTS = factsOfFiles(({ files }, path) => {
  const text = /\.(ya?ml|json)$/.test(path) && mayHoldSecrets(path) ? files.text(path) : undefined;
  const starts = text?.includes('SealedSecret') ? text.match(CIPHERTEXT_START) : undefined;
  // Copies, since a slice would keep the whole text alive.
  return starts?.map((start) => Buffer.from(start).toString());
});

export function sealedEnvelopes(workspace: Workspace, document: Document): readonly SealedEnvelope[] {
  return remember(envelopes, document, () =>
    sealedSecretsIn(document)
      .filter(({ root }) => !isSopsContent(document, root))
      .map((secret) => sealedEnvelope(secret, () => surroundingsOf(workspace, document, secret))),
  );
}

export function isSopsContent(document: Document, root: number): boolean {
  return sopsEnvelopes(document).some(({ roots }) => roots.includes(root));
}

export function surroundingsOf(workspace: Workspace, document: Document, secret: Placed): Surroundings {
  const { path } = document;
  const repository = workspace.repositoryOf(path);
  const destinations = destinationsOf(repository, document, secret.root);
  // Where an overlay supplies the namespace, the document's own silence allows no other.
  const own = destinations.map(({ namespace }) => ({
    ...secret.binding,
    namespace: secret.binding.namespace ?? namespace,
  }));
  return {
    expected: distinctBindings(
      [...destinations, ...own].map(({ scope, name, namespace }) => ({ scope, name, namespace })),
    ),
    certificate: attempt(() => knownCertificate(workspace, path)),
    async hints() {
      const earlier = [await repository.head.versionOf(document), repository.files.saved(path)];
      const others = [...earlier, document, ...copiesOf(repository, secret)].flatMap((one) =>
        one ? sealedSecretsIn(one) : [],
      );
      const texts = new Set(secret.sealed.map(({ text }) => text));
      const sharing = others.filter(({ sealed }) => sealed.some(({ text }) => texts.has(text)));
      const inNamespace = (namespace: string): Binding => ({ ...secret.binding, namespace });
      return [
        ...sharing.flatMap((other) => [other.binding, notedBinding(other)]),
        ...['default', basename(dirname(path))].map(inNamespace),
        ...others.map(({ binding }) => binding),
      ];
    },
  };
}

export function usesSealedSecrets({ store }: Repository): boolean {
  return store.get(CIPHERTEXT_STARTS).size > 0;
}

/** The files that hold one of these ciphertexts: a copied manifest is the commonest way to get a wrong name. */
function copiesOf({ store, files }: Repository, { sealed }: Placed): (Document | undefined)[] {
  const own = new Set(sealed.map(({ text = '' }) => text.slice(0, 40)));
  const copies = [...store.get(CIPHERTEXT_STARTS)].filter(([, starts]) => starts.some((start) => own.has(start)));
  return copies.slice(0, MAX_COPIES).map(([path]) => files.document(path));
}
