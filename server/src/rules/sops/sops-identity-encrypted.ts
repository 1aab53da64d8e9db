import { isBuilt } from '../../deploy';
import { entryOf, type Path } from '../../document';
import { IDENTITY_FIELDS, isManifest } from '../../kubernetes';
import { type SopsLeaf, sopsFilesIn } from '../../schemes/sops';
import type { Rule } from '../rule';
import { graphFor } from '../shared/flux';
import { withSops } from '../shared/subjects';

export const rule: Rule = {
  id: 'sops-identity-encrypted',
  severity: 'error',
  only: withSops,
  summary: "A manifest's apiVersion, kind or metadata is encrypted.",
  doc: `kustomize and Flux read these before anything is decrypted. A rule with no selector encrypts them too. Add this to the rule in \`.sops.yaml\`, and encrypt the file afresh:

\`\`\`yaml
encrypted_regex: ^(data|stringData)$
\`\`\`

It is only a warning when nothing in the repository shows that Flux or kustomize reads the file. ksops decrypts a file first, and needs nothing in clear.`,
  *check(context) {
    const { document, repository } = context;
    const reported = new Set<number>();
    for (const leaf of sopsFilesIn(document).flatMap(({ leaves }) => leaves.filter(isIdentity))) {
      const root = document.roots[leaf.root];
      if (reported.has(leaf.root) || !isManifest(root) || !entryOf(root, 'metadata')) continue;
      const placements = graphFor(context)?.placementsOf(document.path) ?? [];
      if (placements.length > 0 && placements.every(({ role }) => role === 'ksops')) return;
      reported.add(leaf.root);
      yield {
        span: leaf.scalar.span,
        severity: isBuilt(repository, document.path) ? undefined : 'warning',
        message: `${leaf.path[0]} is encrypted, but kustomize and Flux need it in clear. Use encrypted_regex: ^(data|stringData)$ for manifests.`,
        fixes: [{ title: 'Leave apiVersion, kind and metadata in clear', action: 'revealIdentity' }],
      };
    }
  },
};

// An encrypted annotation or label survives a build, so people do that on purpose.
function isIdentity({ selected, state, path }: SopsLeaf): boolean {
  const isNamed = path.length === 1 || path[1] === 'name' || path[1] === 'namespace';
  return selected && state === 'encrypted' && isNamed && (IDENTITY_FIELDS as Path).includes(path[0] ?? '');
}
