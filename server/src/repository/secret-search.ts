// Whether a repository has anything for the graph to follow. Many have kustomizations, but no secret and no Flux.
import type { Files } from './files';
import { bearsOnSecrets, mayHoldSecrets } from './relevance';

export class SecretSearch {
  /** It stays true, which at worst costs time. */
  private found = false;
  private listing: ReadonlySet<string> = new Set();
  private readonly unread: string[] = [];

  constructor(private readonly files: Files) {}

  touch(path: string): void {
    if (!this.found && this.unread.at(-1) !== path) this.unread.push(path);
  }

  findsAny(): boolean {
    while (this.advance());
    return this.found;
  }

  /** Takes one small step towards the answer; false when it is known. */
  advance(): boolean {
    if (this.found) return false;
    if (this.files.advanceListing()) return true;
    const listing = this.files.paths();
    if (listing !== this.listing) for (const path of listing) if (!this.listing.has(path)) this.unread.push(path);
    this.listing = listing;
    const path = this.unread.pop();
    if (path === undefined) return false;
    this.found = mayHoldSecrets(path) && bearsOnSecrets(this.files.text(path) ?? '');
    return true;
  }
}
