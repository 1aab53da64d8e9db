// The secrets of a file, and where each goes.
import { type Document, entryOf, parse, rootAt, type Span, touches } from '../../document';
import { basename } from '../../paths';
import { type BuiltObject, embeddedFilesWrittenIn, graphOf, type Placement } from '../../deploy';
import { isManifest, isSecret, objectOf, originAt, secretEntriesOf } from '../../kubernetes';
import { withListsSetOut } from '../../repository/listed';
import { envelopesIn, type Protected } from '../../protection/schemes';
import { evidenceAmongSecrets } from '../../schemes/credentials';
import { secretText } from '../../schemes/secret-content';
import type { Workspace } from '../../workspace/workspace';

/** Values under one set of keys. */
export interface Protection extends Protected {
  /** The Secret's own file, or a SOPS file under its data. */
  readonly document: Document;
  readonly root: number | undefined;
}

/** One manifest, or a whole encrypted file that is not one. */
export interface Holding {
  readonly document: Document;
  readonly root: number | undefined;
  /** The YAML document that holds it, which differs from `root` in a file with a List. */
  readonly writtenIn: number | undefined;
  readonly isListed: boolean;
  readonly span: Span;
  readonly kind: string;
  readonly name: string;
  /** As it is written. */
  readonly namespace: string | undefined;
  /** None for a Secret in clear. */
  readonly protections: readonly Protection[];
}

export function secretsIn(workspace: Workspace, path: string): Holding[] {
  const written = workspace.repositoryOf(path).documentToCheck(path);
  if (!written || written.problems.length > 0) return [];
  const document = withListsSetOut(written);
  const readable = (text: string | undefined): string | undefined =>
    !text || text.startsWith('ENC[') ? undefined : text;
  const manifest = (root: number, protections: readonly Protection[]): Holding => {
    const node = document.roots[root];
    const object = objectOf(node);
    const [kind = 'File', name = basename(path), namespace] = [object.kind, object.name, object.namespace].map(
      readable,
    );
    const span = node?.span ?? { start: 0, end: 0 };
    const writtenIn = document === written ? root : rootAt(written, span.start);
    const isListed = written.roots[writtenIn] !== node;
    return { document, root, writtenIn, isListed, span, kind, name, namespace, protections };
  };
  const whole = {
    document,
    root: undefined,
    writtenIn: undefined,
    isListed: false,
    kind: 'File',
    name: basename(path),
    namespace: undefined,
  };

  const found = envelopesIn(workspace, document);
  const protectedOnes = found.flatMap((protection) => {
    const roots = [...new Set(protection.envelope.values.map(({ root }) => root))];
    return roots.every((root) => isManifest(document.roots[root]))
      ? roots.map((root) => manifest(root, [{ ...protection, document, root }]))
      : [
          {
            ...whole,
            span: { start: 0, end: document.text.length },
            protections: [{ ...protection, document, root: undefined }],
          },
        ];
  });
  const covered = new Set(found.flatMap(({ envelope }) => envelope.roots));
  const clear = document.roots.flatMap((node, root) => {
    return isSecret(node) && secretEntriesOf(node).length > 0 && !covered.has(root) && !entryOf(node, 'sops')
      ? manifest(root, embeddedProtections(workspace, document, root))
      : [];
  });
  return [...protectedOnes, ...clear].sort((a, b) => a.span.start - b.span.start);
}

/** Those of the SOPS files under a Secret's data, unless a secret stands in clear beside them. */
function embeddedProtections(workspace: Workspace, document: Document, root: number): Protection[] {
  const roots = document.roots.slice(root, root + 1);
  const isExposed = roots
    .flatMap((node) => secretEntriesOf(node))
    .some(({ field, key, scalar }) => evidenceAmongSecrets(key.value, secretText(field, scalar?.value ?? '')));
  return (isExposed ? [] : embeddedFilesWrittenIn({ ...document, roots })).flatMap(({ text, marker }) => {
    const inner = parse(document.path, text, { format: marker });
    return envelopesIn(workspace, inner).map((protection) => ({ ...protection, document: inner, root: undefined }));
  });
}

export function placementsOf(workspace: Workspace, secret: Holding): Placement[] {
  const { path } = secret.document;
  return graphOf(workspace.repositoryOf(path))
    .placementsOf(path)
    .filter(({ document, object }) => {
      if (secret.isListed) return object !== undefined && isBuiltFrom(secret, object);
      return secret.writtenIn === undefined || document === undefined || document === secret.writtenIn;
    });
}

export function isBuiltFrom({ writtenIn, isListed, span }: Holding, { source, value }: BuiltObject): boolean {
  return source.document === writtenIn && (!isListed || touches(span, originAt(value, 'kind').start));
}
