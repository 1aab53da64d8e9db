// Results that follow from a repository's files. Each is worked out when first asked for, and then kept up to date.
import { difference, remember } from '../collections';
import { basename, dirname, isInside } from '../paths';
import type { Files } from './files';
import { PROJECT_CONFIG_NAME } from './project-config';
import { finish, type Steps } from './steps';

export interface Update<Result> {
  /** Undefined the first time. Giving it back tells all that is cached by it that nothing changed. */
  readonly before: Result | undefined;
  /** Each path that may differ since then, with folders set out into their files. */
  readonly changed: ReadonlySet<string>;
  /** Names the files whose findings may differ with the new result. */
  readonly affect: (files: Iterable<string>) => void;
}

export type Derivation<Input, Result> = (input: Input, update: Update<Result>) => Steps<Result>;

interface Entry {
  result?: unknown;
  changed: Set<string>;
  /** The update that is under way. Changes that arrive meanwhile are left for the next one. */
  running?: Steps<unknown>;
}

export class Store<Input> {
  private readonly entries = new Map<object, Entry>();
  private readonly reported = new Set<string>();
  private readonly everChanged = new Set<string>();
  private readonly affected = new Set<string>();
  private listing: ReadonlySet<string> | undefined;

  constructor(
    private readonly input: Input,
    private readonly files: Files,
  ) {}

  /** Something at or below `path` may differ now. */
  invalidate(path: string): void {
    this.reported.add(path);
  }

  /** Whether anyone has asked for it yet. */
  has<Result>(query: Derivation<Input, Result>): boolean {
    return this.entries.has(query);
  }

  get<Result>(query: Derivation<Input, Result>): Result {
    const entry = this.entries.get(query);
    const isFresh = entry && !entry.running && entry.changed.size + this.reported.size === 0;
    return (isFresh ? (entry.result as Result) : undefined) ?? finish(this.steps(query));
  }

  /** The same in steps, which several callers may take in turn, and any may abandon. */
  *steps<Result>(query: Derivation<Input, Result>): Steps<Result> {
    for (;;) {
      if (!this.listing || this.reported.size > 0) yield* this.list();
      const entry = remember(this.entries, query, (): Entry => ({ changed: new Set(this.everChanged) }));
      const before = entry.result as Result | undefined;
      if (!entry.running) {
        if (before !== undefined && entry.changed.size === 0) return before;
        entry.running = query(this.input, { before, changed: entry.changed, affect: (files) => this.affect(files) });
        entry.changed = new Set();
      }
      try {
        const step = entry.running.next();
        if (step.done) [entry.result, entry.running] = [step.value, undefined];
      } catch (error) {
        // The next question starts afresh instead of getting a stale answer.
        this.entries.delete(query);
        throw error;
      }
      yield;
    }
  }

  /** Lists the files, and tells each query which of them changed. */
  *list(): Steps<ReadonlySet<string>> {
    while (this.files.advanceListing()) yield;
    const now = this.files.paths();
    const before = this.listing ?? now;
    const changed = new Set([...this.reported, ...(now === before ? [] : difference(before, now))]);
    for (const path of this.reported) {
      // Its `ignore` can hide or show any file below it.
      const folder = basename(path) === PROJECT_CONFIG_NAME ? dirname(path) : path;
      if (!now.has(folder)) for (const file of now) if (isInside(folder, file)) changed.add(file);
    }
    this.listing = now;
    this.reported.clear();
    for (const set of [this.everChanged, this.affected, ...[...this.entries.values()].map((entry) => entry.changed)])
      for (const path of changed) set.add(path);
    return now;
  }

  /** Brings all that has been asked for up to date. */
  *catchUp(): Steps {
    if (this.listing) yield* this.list();
    for (const query of [...this.entries.keys()]) yield* this.steps(query as Derivation<Input, unknown>);
  }

  /** The files whose findings may have changed since this was last asked. */
  takeAffected(): string[] {
    finish(this.catchUp());
    const affected = [...this.affected];
    this.affected.clear();
    return affected;
  }

  private affect(files: Iterable<string>): void {
    for (const file of files) this.affected.add(file);
  }
}
