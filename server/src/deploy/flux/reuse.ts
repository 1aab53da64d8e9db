// What one graph takes over from the last: the builds that an edit left as they were.
import { createHash } from 'node:crypto';
import type { Steps } from '../../repository/steps';
import type { Applier, BuiltObject } from '../model';

export interface Built extends Pick<Applier, 'kind' | 'objects' | 'uses' | 'unknowns' | 'problems' | 'folder'> {
  /** `objects` as they were last finished, and the variables that went into them. */
  finished?: { readonly variables: string; readonly objects: readonly BuiltObject[] };
}

export class Builds {
  private readonly kept = new Map<string, Built>();

  constructor(private readonly earlier = new Map<string, Built>()) {}

  /** `settings` is all that decides the build, apart from the files. */
  *get(settings: unknown, build: () => Steps<Built>): Steps<Built> {
    const key = createHash('sha256').update(JSON.stringify(settings)).digest('base64');
    const built = this.earlier.get(key) ?? (yield* build());
    // One that fails or stops short may depend on files that it does not list.
    if (built.problems.length === 0 && built.unknowns.every(({ reason }) => reason !== 'limit'))
      this.kept.set(key, built);
    return built;
  }

  /** For the next graph, when these files were edited and no file came or went. */
  without(edited: ReadonlySet<string>): Builds {
    return new Builds(new Map([...this.kept].filter(([, { uses }]) => !uses.some(({ file }) => edited.has(file)))));
  }
}
