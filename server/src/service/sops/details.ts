// What hovers and lenses say about a SOPS file.
import { type Document, entriesOf } from '../../document';
import { defaultAgeKeyFile, type Recipient } from '../../keys';
import type { ProtectedValue, Revealed } from '../../schemes/scheme';
import { isPending, type SopsFile, sopsFilesIn } from '../../schemes/sops';
import { countOf, listOf, type Offer } from '../action';
import type { Details } from '../scheme-actions';
import type { Workspace } from '../workspace';
import { fileOf } from './unlock';

export function whoCanOpen(workspace: Workspace, { document, metadata }: SopsFile): string {
  const config = workspace.repositoryOf(document.path).config(document.path);
  const names = (group: readonly Recipient[]): string => listOf(group.map((recipient) => config.labelOf(recipient)));
  const [only, second] = metadata.groups;
  if (!second) return `Encrypted for ${names(only ?? []) || 'nobody'}.`;
  return `It takes a key from ${metadata.threshold} of these groups: ${metadata.groups.map((group) => `(${names(group)})`).join(', ')}.`;
}

export function sopsDetails(
  workspace: Workspace,
  document: Document,
  { root, span }: ProtectedValue,
  { plaintext, failure }: Revealed,
): Promise<Details> {
  const offer = (title: string, command: string): Offer => ({ title, command, span });
  if (plaintext) {
    const quoted = document.format === 'dotenv' && /^(".*"|'.*')$/s.test(plaintext.text() ?? '');
    return Promise.resolve({
      facts: quoted ? ['The quotes are part of the value: sops does not read dotenv as a shell would.'] : [],
    });
  }
  if (failure.kind === 'damaged') return Promise.resolve({ facts: [], offers: [offer('Change', 'setValue')] });

  const { host, keyring } = workspace;
  const who = whoCanOpen(workspace, fileOf(document, root));
  if (!host.trusted) return Promise.resolve({ facts: [who, 'Trust this workspace to use your keys.'] });
  if (keyring.locked)
    return Promise.resolve({ facts: [who, 'Your keys are locked.'], offers: [offer('Unlock', 'unlock')] });
  const advice = `None of your keys opens it. Import one, or put it in ${defaultAgeKeyFile(host)} on ${host.machine}.`;
  return Promise.resolve({
    facts: [who, advice],
    offers: [offer('Import Key', 'importKey'), offer('Show Keys', 'showKeys')],
  });
}

export function sopsLenses(_: Workspace, document: Document): Offer[] {
  return sopsFilesIn(document).flatMap(({ blocks, leaves }) =>
    blocks.flatMap(({ root, heading }, index): Offer[] => {
      const span = entriesOf(document.roots[root])[0]?.key.span ?? heading;
      const pending = index === 0 ? leaves.filter(isPending).length : 0;
      return [
        ...(pending > 0 ? [{ title: `Encrypt ${countOf(pending, 'clear value')}`, command: 'encryptFile', span }] : []),
        ...(index === 0 ? [{ title: 'Decrypt preview', command: 'decryptPreview', span }] : []),
        ...(document.format === 'binary' ? [] : [{ title: 'Add value', command: 'setValue', argument: 'new', span }]),
      ];
    }),
  );
}
