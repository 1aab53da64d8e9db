// When each value last changed in git. `lastmodified` cannot tell: it is one date for a file, and a rekey resets it.
import { remember } from '../../collections';
import { formatPath } from '../../document';
import type { Keys } from '../../keys';
import { wholeFileOf } from '../../protection/schemes';
import { parseBytes } from '../../repository';
import { ancestryOf, historyOf, type Version as Committed } from '../../repository/history';
import { readBlobs } from '../../repository/revisions';
import { UserError } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';
import { changeOf } from '../diff/compare';
import { type Field, type Part, readVersion, type Version } from '../diff/version';

const MOST_VERSIONS = 300;

export interface Age {
  readonly changed: Date;
  /** It was encrypted anew since, and no key showed that it stayed the same. */
  readonly presumed: boolean;
}

/** A field of one version of a file. */
interface Place {
  readonly version: Version;
  readonly part: Part;
  readonly field: Field;
}

export class Ages {
  private readonly versions = new Map<string, Promise<Version>>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly keys: Keys,
    private readonly heads: ReadonlyMap<string, Committed>,
    private readonly blobs: ReadonlyMap<string, Buffer>,
  ) {}

  static async of(workspace: Workspace, root: string, paths: readonly string[], keys: Keys): Promise<Ages> {
    const heads = await historyOf(workspace.host, root, paths);
    const ids = [...heads.values()].flatMap((head) => ancestryOf(head, MOST_VERSIONS)).map(({ blob }) => blob);
    // A partial clone lacks the old versions, and nothing is fetched.
    const blobs = await readBlobs(workspace.host, root, ids).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return new Map<string, Buffer>();
    });
    return new Ages(workspace, keys, heads, blobs);
  }

  /** Undefined for a value that is not committed, and for one that is older than the history at hand. */
  async ageOf(version: Version, field: Field): Promise<Age | undefined> {
    const { path } = version.document;
    const part = version.parts.find(({ root }) => root === field.root);
    let place = part && { version, part, field };
    let earlier = [this.heads.get(path) ?? []].flat();
    let [changed, presumed]: [Date | undefined, boolean] = [undefined, false];
    // Renames on several branches can make two versions each other's parent.
    const passed = new Set<Committed>();
    while (place && !earlier.every((commit) => passed.has(commit))) {
      earlier.forEach((commit) => passed.add(commit));
      if (earlier.some(({ blob }) => !this.blobs.has(blob))) return undefined;
      const kept = await this.keptFrom(place, earlier);
      if (kept) [changed, earlier, presumed] = [kept.commit.time, [...kept.commit.parents], presumed || kept.presumed];
      place = kept?.place;
    }
    return changed && { changed, presumed };
  }

  /** The first of these commits that had the same value. A merge has two. */
  private async keptFrom(
    now: Place,
    commits: readonly Committed[],
  ): Promise<{ commit: Committed; place: Place; presumed: boolean } | undefined> {
    for (const commit of commits) {
      const place = samePlace(now, await this.read(now.version.document.path, commit));
      const outcome = place && (await this.compare(place, now));
      if (place && outcome !== 'changed') return { commit, place, presumed: outcome === 'presumed' };
    }
    return undefined;
  }

  private read(path: string, { blob }: Committed): Promise<Version> {
    return remember(this.versions, `${blob} ${path}`, () =>
      readVersion(this.workspace, parseBytes(path, this.blobs.get(blob) ?? Buffer.alloc(0)), this.keys),
    );
  }

  private async compare(old: Place, now: Place): Promise<'same' | 'changed' | 'presumed'> {
    const change = changeOf(old.field, now.field, false);
    if (change !== 'unknown') return change === 'changed' ? 'changed' : 'same';
    // A rekey or a reseal gives every value a new ciphertext of its old length.
    const pairs = now.part.fields
      .filter(({ encrypted }) => encrypted)
      .map((field) => [fieldLike(field, old.part), field] as const);
    if (!pairs.every(([before, after]) => before && changeOf(before, after, false) === 'unknown')) return 'changed';
    const wholeFile = wholeFileOf(this.workspace, now.version.document);
    if (!wholeFile) return pairs.length > 1 ? 'presumed' : 'changed';
    const { sameKey } = await wholeFile.compare(old.version.document, now.version.document, this.keys);
    return sameKey ? 'changed' : 'presumed';
  }
}

/** In the object of the same name or, since one can be renamed, in a file's only object of that kind. */
function samePlace({ part: now, field }: Place, version: Version): Place | undefined {
  const alike = version.parts.filter(({ kind }) => kind === now.kind);
  const part = alike.find(({ name }) => name === now.name) ?? (alike.length === 1 ? alike[0] : undefined);
  const old = part && fieldLike(field, part);
  return part && old && { version, part, field: old };
}

const byPath = new WeakMap<Part, ReadonlyMap<string, Field>>();

function fieldLike({ path }: Field, part: Part): Field | undefined {
  const fields = remember(byPath, part, () => new Map(part.fields.map((field) => [formatPath(field.path), field])));
  return fields.get(formatPath(path));
}
