// Which keys that are not ready could open a group. Working this out asks nobody and starts nothing.
import { ageRecipientProblem, pluginOf } from './age';
import type { LockedKey, PluginIdentity, WrappedKey } from './key';
import type { KeyCommand } from './sources';
import type { SearchedPlace } from './store';

export type Route = { readonly wrapped: WrappedKey } & (
  | { readonly by: 'passphrase'; readonly place: SearchedPlace; readonly key: LockedKey }
  | { readonly by: 'command'; readonly place: SearchedPlace; readonly command: KeyCommand }
  | { readonly by: 'sops'; readonly identities: readonly PluginIdentity[] }
);

// These open their own kind of recipient and tagged ones. Other plugins may stand in for ordinary keys too.
const HARDWARE_PLUGINS = ['yubikey', 'se', 'tpm'];

/** In the order to try them: what is sure to fit first, and the network last. */
export function routesFor(group: readonly WrappedKey[], places: readonly SearchedPlace[]): Route[] {
  const entries = group.filter(({ enc }) => enc !== '');
  const age = entries.filter(({ type, id }) => type === 'age' && !ageRecipientProblem(id));
  const locked = (fits: (key: LockedKey, wrapped: WrappedKey) => boolean): Route[] =>
    places.flatMap((place) =>
      place.locked.flatMap((key) =>
        age
          .filter((wrapped) => fits(key, wrapped))
          .map((wrapped): Route => ({ by: 'passphrase', wrapped, place, key })),
      ),
    );
  const commands = places.flatMap((place) => {
    const { command, keys } = place;
    if (!command) return [];
    const wanted = age.filter(({ id }) => id.startsWith(command.prefix) && !keys.some((key) => key.id === id));
    return wanted.map((wrapped): Route => ({ by: 'command', wrapped, place, command }));
  });
  const plugins = age.flatMap((wrapped): Route[] => {
    const identities = places.flatMap((place) => place.plugins.filter(({ plugin }) => pluginFits(plugin, wrapped.id)));
    return identities.length > 0 ? [{ by: 'sops', wrapped, identities }] : [];
  });
  const bySops = (wrapped: WrappedKey): Route => ({ by: 'sops', wrapped, identities: [] });
  return [
    ...locked((key, { id }) => key.id === id),
    // Such a file shows no public key until it is open.
    ...locked(({ format }, { id }) => format === 'age' && id.startsWith('age1')),
    ...commands,
    ...entries.filter(({ type }) => type === 'pgp').map(bySops),
    ...plugins,
    ...entries.filter(({ type }) => type !== 'pgp' && type !== 'age').map(bySops),
  ];
}

function pluginFits(plugin: string, recipient: string): boolean {
  const named = pluginOf(recipient);
  return named ? named === plugin : /^age1tag(pq)?1/.test(recipient) || !HARDWARE_PLUGINS.includes(plugin);
}

/** Why a view that may not prompt, run or connect stops here. */
export function whyNotReady(route: Route): string {
  switch (route.by) {
    case 'passphrase':
      return `${route.place.place} needs its passphrase`;
    case 'command':
      return `${route.command.variable} has to run`;
    case 'sops':
      return 'the sops program has to open it';
  }
}
