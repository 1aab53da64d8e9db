import { attempt } from '../../user-error';
import type { Fix } from '../rule';

/** No fix where its edit cannot be made, as behind an alias. */
export function unlessRefused(make: () => Fix[]): Fix[] {
  return attempt(make) ?? [];
}
