// Which namespaces a Paas has, and which value each of them gets for a URL.
import type { Level, PaasObject, PaasSecret } from './object';
import type { Operator } from './operator';

/** A Paas and its PaasNS objects. The Paas itself may be in another repository. */
export interface Family {
  readonly name: string;
  readonly paas: PaasObject | undefined;
  readonly members: readonly PaasObject[];
}

export interface Source {
  readonly object: PaasObject;
  readonly level: Level;
}

export interface Delivery extends Source {
  readonly secret: PaasSecret;
  /** The values for the same URL that it beats. */
  readonly beats: readonly Delivery[];
}

export interface PaasNamespace {
  readonly name: string;
  /** What asks for the namespace. */
  readonly origin: Source;
  /** One for each URL. */
  readonly deliveries: readonly Delivery[];
}

export function namespacesOf({ name, paas, members }: Family, operator: Operator): PaasNamespace[] {
  const shared = paas ? [{ object: paas, level: paas.levels[0] }] : [];
  const origins = [
    ...(paas?.levels.slice(1).flatMap((level) => (level.enabled ? { object: paas, level } : [])) ?? []),
    ...members.map((object) => ({ object, level: object.levels[0] })),
  ];
  const byName = new Map<string, [Source, ...Source[]]>();
  for (const origin of origins) {
    const suffix = origin.object === paas ? origin.level.name : origin.object.name;
    if (suffix) byName.set(suffix, [origin, ...(byName.get(suffix) ?? [])]);
  }
  return [...byName].map(([suffix, narrowestFirst]) => {
    const sources = [...narrowestFirst, ...shared];
    const deliveries = merge(operator.narrowerWins ? sources.toReversed() : sources);
    return { name: `${name}-${suffix}`, origin: narrowestFirst[0], deliveries };
  });
}

/** A later source wins. */
function merge(sources: readonly Source[]): Delivery[] {
  const byUrl = new Map<string, Delivery>();
  for (const source of sources) {
    for (const secret of source.level.secrets.filter(({ misplaced }) => !misplaced)) {
      const loser = byUrl.get(secret.url);
      byUrl.set(secret.url, { ...source, secret, beats: loser ? [loser, ...loser.beats] : [] });
    }
  }
  return [...byUrl.values()];
}
