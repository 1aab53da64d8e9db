import { compileGoRegexp } from '../../go-regexp';
import { groupBy } from '../../collections';
import type { Node } from '../../document';
import { schemaOfVersion, versionsOf } from './crd';
import { ESSENTIALS } from './essentials';
import type { PatternTest } from './scalar';
import type { KindSchema, Schema } from './schema';

export interface Schemas {
  /** The release that the built-in schemas come from, such as 1.34. */
  readonly kubernetesVersion: string;
  /** More than one when the repository holds several CRDs of the kind, as it may for several clusters. */
  readonly find: (apiVersion: string, kind: string) => readonly KindSchema[];
  readonly builtInKinds: (apiVersion: string) => readonly string[];
  readonly isBuiltIn: (apiVersion: string) => boolean;
  readonly resolve: (schema: Schema) => Schema;
  readonly matches: PatternTest;
}

interface BuiltIn {
  readonly version: string;
  /** From `apiVersion Kind` to the name of a definition. */
  readonly kinds: Readonly<Record<string, string>>;
  readonly definitions: Readonly<Record<string, Schema>>;
}

/** `roots` may be any documents: those that are CRDs count, and each is read only when its kind is asked for. */
export async function loadSchemas(roots: readonly Node[] = []): Promise<Schemas> {
  const { version, kinds, definitions }: BuiltIn = (await import('./built-in.generated.json')).default;
  const byVersion = groupBy(Object.keys(kinds), (id) => id.slice(0, id.indexOf(' ')));
  const custom = groupBy(roots.flatMap(versionsOf), ([id]) => id);

  function find(apiVersion: string, kind: string): KindSchema[] {
    const id = `${apiVersion} ${kind}`;
    const [ref, crds, essentials] = [kinds[id], custom.get(id), ESSENTIALS.get(id)];
    if (ref) return [{ source: 'built-in', schema: { ref }, dropsStatus: true }];
    if (crds) return crds.map(([, node]) => schemaOfVersion(node));
    return essentials ? [{ source: 'essentials', schema: essentials, dropsStatus: true }] : [];
  }

  return {
    kubernetesVersion: version,
    find,
    builtInKinds: (apiVersion) => byVersion.get(apiVersion)?.map((id) => id.slice(apiVersion.length + 1)) ?? [],
    isBuiltIn: (apiVersion) => byVersion.has(apiVersion),
    resolve: (schema) => (schema.ref === undefined ? schema : (definitions[schema.ref] ?? { open: true })),
    matches: (pattern, text) => compileGoRegexp(pattern)?.(text),
  };
}
