import { groupBy, remember } from '../../collections';
import type { MadeSecret, Site, Use } from './model';
import { mayBeIn } from './uses';

/** The Secrets that a repository makes. */
export class Makers {
  private readonly bySite: ReadonlyMap<Site, readonly MadeSecret[]>;
  private readonly byName: ReadonlyMap<string | undefined, readonly MadeSecret[]>;
  private readonly hasClusters: boolean;

  constructor(readonly all: readonly MadeSecret[]) {
    this.hasClusters = all.some(({ site }) => site.cluster);
    this.bySite = groupBy(all, ({ site }) => site);
    this.byName = groupBy(all, ({ name }) => name);
  }

  in(site: Site): readonly MadeSecret[] {
    return this.bySite.get(site) ?? [];
  }

  /** The site's own and, where no cluster shows what ends up together, all the others. */
  around(site: Site): readonly MadeSecret[] {
    return !site.cluster && !this.hasClusters
      ? this.all.filter((one) => site.isLoose || !one.site.isLoose)
      : this.in(site);
  }

  /** In every site and namespace. */
  called(name: string): readonly MadeSecret[] {
    return this.byName.get(name) ?? [];
  }

  /** The site's own. A site that is only a part of a cluster may also get those of other such parts. */
  readonly named = (site: Site, name: string): readonly MadeSecret[] => {
    const own = this.called(name).filter((secret) => secret.site === site);
    if (own.length > 0 || site.isWhole) return own;
    return this.called(name).filter((secret) => !secret.site.isWhole && (site.isLoose || !secret.site.isLoose));
  };
}

/** What makes each Secret and what uses it. A file that is built in several ways has an entry for each. */
export class SecretIndex {
  private readonly usesByFile = new Map<string, Use[]>();
  private readonly usesBySecret = new Map<MadeSecret, Use[]>();
  private readonly secretsByFile = new Map<string, MadeSecret[]>();
  private readonly reachable = new Map<Site, Map<string | undefined, MadeSecret[]>>();

  constructor(
    readonly makers: Makers,
    readonly uses: readonly Use[],
  ) {
    for (const use of uses) {
      for (const file of filesOfUse(use)) remember(this.usesByFile, file, (): Use[] => []).push(use);
      for (const secret of use.secrets) remember(this.usesBySecret, secret, (): Use[] => []).push(use);
    }
    for (const secret of makers.all)
      for (const file of filesOfSecret(secret)) remember(this.secretsByFile, file, (): MadeSecret[] => []).push(secret);
  }

  /** Those whose name or key is written in the file. */
  usesIn(file: string): readonly Use[] {
    return this.usesByFile.get(file) ?? [];
  }

  /** Those whose maker, name or one of whose keys is written in the file. */
  secretsIn(file: string): readonly MadeSecret[] {
    return this.secretsByFile.get(file) ?? [];
  }

  usesOf(secret: MadeSecret): readonly Use[] {
    return this.usesBySecret.get(secret) ?? [];
  }

  /** The Secrets that could be named in this place. */
  reachableFrom({ site, namespace }: Use): readonly MadeSecret[] {
    const canReach = (secret: MadeSecret): boolean =>
      secret.site === site ? mayBeIn(secret, namespace) : namespace !== undefined && secret.namespace === namespace;
    const byNamespace = remember(this.reachable, site, () => new Map<string | undefined, MadeSecret[]>());
    return remember(byNamespace, namespace, () =>
      this.makers.around(site).filter((secret) => secret.name !== undefined && canReach(secret)),
    );
  }
}

export function filesOfUse({ at, nameAt }: Use): Set<string> {
  return new Set([at.file, nameAt?.file ?? at.file]);
}

export function filesOfSecret({ maker, nameAt, values }: MadeSecret): Set<string> {
  return new Set([maker.source.file, nameAt.file, ...[...values.values()].map(({ origin }) => origin.file)]);
}
