// Each `${VARIABLE}` that a Flux Kustomization fills in, as a use of the Secret that defines it.
import { groupBy, remember } from '../../collections';
import { textAt } from '../../document';
import { type Applier, type BuiltObject, doubtAbout, isFluxKustomization, optsOut } from '../../deploy';
import { hasDefault, referencesIn } from '../../deploy/flux/substitution/parse';
import { placesIn } from '../../deploy/flux/substitution/places';
import { fieldsAt, listAt, type Origin, type Scalar, valueAt } from '../../kubernetes';
import type { MadeSecret, Placed, Site, Use, VariableSources } from './model';
import type { Makers } from './secret-index';
import { within } from './uses';

type ReadText = (file: string) => string;

export class Variables {
  private readonly sources = new Map<Applier, VariableSources>();
  private readonly secretVariables = new Map<Site, ReadonlySet<string>>();
  private readonly configMaps: ReadonlyMap<string, readonly { object: BuiltObject; site: Site }[]>;

  constructor(
    private readonly sites: readonly Site[],
    private readonly makers: Makers,
    private readonly read: ReadText,
  ) {
    const maps = sites.flatMap((site) =>
      site.objects.filter(({ object }) => object.kind === 'ConfigMap').map(({ object }) => ({ object, site })),
    );
    this.configMaps = groupBy(maps, ({ object }) => object.name);
  }

  usesBy({ object: user, applier }: Placed, site: Site): Use[] {
    if (applier?.kind !== 'flux' || user.workload === 'outline' || optsOut(user, 'substitute')) return [];
    const variables = this.sourcesOf(applier);
    // Where nothing is substituted, `${NAME}` is plain text, unless the cluster's other Kustomizations know the name.
    const known = variables.isOff ? this.secretVariablesIn(site) : undefined;
    if (known && (known.size === 0 || isFluxKustomization(user))) return [];
    return foundIn(user, this.read)
      .filter(({ key }) => known?.has(key) ?? true)
      .map(({ key, at, optional }) => {
        const secret = variables.defined.get(key)?.secret;
        const [secrets, isCertain] = [secret ? [secret] : [], variables.areAllVisible];
        const place = { name: secret?.name, nameAt: undefined, key, keyAt: at, at, namespace: applier.namespace };
        return { user, applier, site, purpose: 'variable', ...place, optional, secrets, isCertain, variables };
      });
  }

  private secretVariablesIn(site: Site): ReadonlySet<string> {
    return remember(this.secretVariables, site, () => {
      const defined = site.appliers
        .filter(({ variables }) => variables)
        .flatMap((applier) => [...this.sourcesOf(applier).defined]);
      return new Set(defined.filter(([, { secret }]) => secret).map(([name]) => name));
    });
  }

  private sourcesOf(applier: Applier): VariableSources {
    return remember(this.sources, applier, () => this.collect(applier));
  }

  /** A later source wins, and `substitute` beats them all. They are read where the Kustomization runs. */
  private collect({ object, cluster, namespace }: Applier): VariableSources {
    const home = this.sites.find((site) => site.cluster === cluster);
    const postBuild = valueAt(object?.value, 'spec', 'postBuild');
    const defined = new Map<string, { origin: Origin; secret?: MadeSecret }>();
    let areAllVisible = !!object && !doubtAbout(object, 'spec', 'postBuild');
    for (const source of listAt(postBuild, 'substituteFrom')) {
      const [isSecret, name] = [textAt(source, 'kind') === 'Secret', textAt(source, 'name') ?? ''];
      const secrets = isSecret && home ? within(this.makers.named(home, name), namespace) : [];
      const maps = (isSecret ? [] : (this.configMaps.get(name) ?? []))
        .filter((map) => map.site === home && map.object.namespace === namespace)
        .map((map) => map.object);
      for (const secret of secrets) for (const [key, { origin }] of secret.values) defined.set(key, { origin, secret });
      for (const { key } of maps.flatMap((map) => fieldsAt(map.value, 'data')))
        defined.set(key.value, { origin: key.span });
      areAllVisible &&=
        secrets.length + maps.length > 0 &&
        secrets.every(({ hasAllKeys }) => hasAllKeys) &&
        maps.every((map) => fieldsAt(map.value, 'data').length > 0 && !doubtAbout(map, 'data'));
    }
    for (const { key } of fieldsAt(postBuild, 'substitute')) defined.set(key.value, { origin: key.span });
    const isAlways = textAt(postBuild, 'substituteStrategy') === 'Always';
    return { defined, areAllVisible, isOff: areAllVisible && defined.size === 0 && !isAlways };
  }
}

const inScalars = new WeakMap<Scalar, readonly Found[]>();

function foundIn({ kind, value, unsubstituted, inputs = [] }: BuiltObject, read: ReadText): Found[] {
  const written = placesIn(unsubstituted ?? value).flatMap(({ scalar }) =>
    remember(inScalars, scalar, () => inScalar(scalar, read)),
  );
  // A ConfigMap holds the text of its generator's files, which a Secret holds in base64.
  const generated = (kind === 'ConfigMap' ? inputs : []).flatMap(({ kind, file, encrypted }) =>
    kind === 'file' && file && !encrypted ? inText(read(file), file, 0) : [],
  );
  return [...written, ...generated];
}

interface Found {
  readonly key: string;
  readonly at: Origin;
  readonly optional: boolean;
}

/** The file's text gives the positions, where it asks for the same variables as the scalar's value. */
function inScalar({ value, span }: Scalar, read: ReadText): Found[] {
  const inFile = inText(read(span.file).slice(span.start, span.end), span.file, span.start);
  return inText(value, span.file, 0).map((found) => {
    const at = inFile.findIndex(({ key }) => key === found.key);
    return { ...found, at: (at < 0 ? undefined : inFile.splice(at, 1)[0]?.at) ?? span };
  });
}

function inText(text: string, file: string, offset: number): Found[] {
  const all = referencesIn(text);
  // A variable in another's default is read only when that one is not set.
  const fallbacks = new Set(all.filter(hasDefault).flatMap(({ operands }) => operands));
  return all.map((one) => ({
    key: one.name,
    at: { file, start: offset + one.nameSpan.start, end: offset + one.nameSpan.end },
    optional: hasDefault(one) || fallbacks.has(one),
  }));
}
