import { groupBy } from '../../collections';
import { textAt } from '../../document';
import { type Scope, scopesOf } from '../../analysis/access';
import { type Applier, graphOf, type Placement } from '../../deploy';
import { fieldsAt, type Origin, originAt, settingAt } from '../../kubernetes';
import type { Repository } from '../../repository';
import { sopsFilesIn } from '../../schemes/sops';
import type { Related, Rule } from '../rule';
import { distinct, type Located, mentions, perScope } from '../shared/access';
import { relatedAt } from '../shared/flux';

interface Found extends Located {
  readonly message: string;
  readonly related: readonly Related[];
}

const MAX_RELATED = 5;

const crossings = perScope((scope, repository) =>
  scope.tenants.size > 1 ? [...sharedCiphertext(scope, repository), ...sharedKeys(scope, repository)] : [],
);

export const rule: Rule = {
  id: 'secret-crosses-tenants',
  severity: 'warning',
  reach: crossings.reach,
  summary: "One ciphertext, or one decryption key, reaches two tenants' namespaces.",
  doc: `A secret that is applied to two tenants' namespaces, from one file or from a copy of it, is known to both. Give each tenant a value of its own. If the sharing is meant, as with a pull secret, turn the rule off for that line.

A key is shared when a tenant decrypts, with a Secret in its own namespace, a file all of whose recipients can also open another tenant's file. Whichever of those keys the tenant holds, it can read the other's secrets from git. Encrypt each tenant's files for a key of its own. A key that is a recipient everywhere but lies in no tenant's namespace, such as the platform team's, raises nothing.`,
  *check(context) {
    if (context.envelopes.length === 0 && !mentions(context.document, /secretRef/)) return;
    for (const [{ origin, message, related }] of crossings(context)) yield { span: origin, message, related };
  },
};

function* sharedCiphertext({ appliers, tenants }: Scope, repository: Repository): Iterable<Found> {
  const { graph } = scopesOf(repository);
  const arrivals = appliers
    .flatMap((applier) => graph.placementsIn(applier))
    .flatMap((placement) => {
      const tenant = tenants.get(placement.namespace ?? '')?.name;
      return tenant ? ciphertextsOf(placement).map((id) => ({ id, tenant, placement })) : [];
    });
  for (const same of groupBy(arrivals, ({ id }) => id).values()) {
    const names = distinct(same.map(({ tenant }) => tenant));
    if (names.length < 2) continue;
    const message = describeSharing(names);
    const related = same
      .slice(0, MAX_RELATED)
      .map(({ tenant, placement }) =>
        relatedAt(placement.applier.origin, `This brings it to ${placement.namespace}, of the tenant ${tenant}.`),
      );
    for (const { placement } of same) yield { origin: headOf(placement), message, related };
  }
}

function describeSharing([first, second, ...others]: readonly string[]): string {
  const rest = others.length > 1 ? `${others.length} more` : others[0];
  const who = rest ? `${first}, ${second} and ${rest} all` : `${first} and ${second} both`;
  return `The tenants ${who} get this ciphertext, so each knows the ${rest ? "others'" : "other's"} secret. Give each a value of its own.`;
}

/** Equal for one file, and for copies of a manifest. */
function ciphertextsOf({ object, encrypted, role, file, kind }: Placement): string[] {
  if (kind === 'SealedSecret' && role === 'resource')
    return fieldsAt(object?.value, 'spec', 'encryptedData').flatMap(({ value }) => {
      const text = textAt(value) ?? '';
      return /^[\w+/]{100}/.test(text) ? [text] : [];
    });
  if (!encrypted) return [];
  const values = ['data', 'stringData'].flatMap((field) => fieldsAt(object?.value, field));
  const first = values.map(({ value }) => textAt(value)).find((text) => text?.startsWith('ENC['));
  return [role === 'resource' && first ? first : file];
}

function headOf({ object, file }: Placement): Origin {
  const kind = object && originAt(object.value, 'kind');
  return kind?.file === file ? kind : { file, start: 0, end: 0 };
}

function* sharedKeys({ kustomizations, tenants }: Scope, repository: Repository): Iterable<Found> {
  const holders = kustomizations.flatMap((applier) => {
    const tenant = tenants.get(applier.namespace ?? '')?.name;
    const key = settingAt(applier.object?.value, 'spec', 'decryption', 'secretRef', 'name');
    return tenant && key ? recipientSets(applier, repository).map((ids) => ({ tenant, key, ids })) : [];
  });
  const opens = groupBy(
    holders.flatMap((holder) => holder.ids.map((id) => ({ id, holder }))),
    ({ id }) => id,
  );
  for (const { tenant, key, ids } of holders) {
    const [rarest = []] = ids.map((id) => opens.get(id) ?? []).sort((a, b) => a.length - b.length);
    const other = rarest.find(({ holder }) => holder.tenant !== tenant && ids.every((id) => holder.ids.includes(id)));
    if (!other) continue;
    yield {
      origin: key.span,
      message: `The key that the tenant ${tenant} holds in this Secret also opens files of the tenant ${other.holder.tenant}. Encrypt each tenant's files for a key of its own.`,
      related: [relatedAt(other.holder.key.span, `The tenant ${other.holder.tenant} decrypts here.`)],
    };
  }
}

/** Who can open, alone, each of the files that a Kustomization decrypts. */
function recipientSets(applier: Applier, repository: Repository): string[][] {
  const placements = graphOf(repository).placementsIn(applier);
  const files = distinct(
    placements.filter((one) => one.encrypted && one.decryption === 'flux').map(({ file }) => file),
  );
  const sets = files
    .flatMap((file) => repository.files.document(file) ?? [])
    .flatMap((document) => sopsFilesIn(document).map(({ metadata }) => metadata.groups))
    .flatMap(([only, second]) => (only?.length && !second ? [only.map(({ id }) => id).sort()] : []));
  return [...new Map(sets.map((ids) => [ids.join(' '), ids])).values()];
}
