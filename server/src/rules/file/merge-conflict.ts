import type { Rule } from '../rule';
import { conflictMarkers, isOurFile } from '../shared/broken-files';

export const rule: Rule = {
  id: 'merge-conflict',
  severity: 'error',
  readsBrokenFiles: true,
  summary: 'An encrypted file or a Secret holds conflict markers.',
  doc: `Two branches that change different values of a SOPS file still conflict on \`mac\` and \`lastmodified\`. Keeping either side's two lines leaves a MAC that does not fit. Resolve Conflict, or \`keyloupe resolve FILE\`, merges the sides by key and asks only where both changed the same one.`,
  *check({ document }) {
    const markers = conflictMarkers(document);
    if (markers.length === 0 || !isOurFile(document)) return;
    const encrypted = /ENC\[AES256_GCM,|kind"?: *["']?(SealedSecret|Paas)/.test(document.text);
    const fixes = encrypted ? [{ title: 'Resolve the conflict by key', action: 'resolveConflict' }] : [];
    for (const span of markers) {
      yield {
        span,
        message: 'This merge conflict is not resolved, so no tool can read the file. Resolve it before you commit.',
        fixes,
      };
    }
  },
};
