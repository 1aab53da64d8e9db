// What using an external key would contact or start. A file chooses that, so the user has to agree to it.
import type { Host } from '../host/host';
import { UserError } from '../user-error';
import { pluginOf } from './age';
import type { PluginIdentity, Recipient } from './key';

export interface Contact {
  /** As `--allow` takes it: an address, a service or a plugin. */
  readonly name: string;
  /** Completes "Let sops …". */
  readonly action: string;
  readonly vault?: boolean;
}

// No user name, query or escape, so that the address shown is the address reached.
const ADDRESS = /^https?:\/\/(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:\/[\w~-][\w.~-]*)*\/?$/i;
const VAULT_PATH = /^\/?[\w@:~+-][\w.@:~+-]*(?:\/[\w@:~+-][\w.@:~+-]*)*\/?$/;
const AWS_ARN = /^arn:aws[\w-]*:kms:[a-z\d-]+:\d+:(key|alias)\/[\w/:-]+$/;

export function fieldOf({ fields }: Recipient, name: string): string {
  const value = fields.get(name);
  return typeof value === 'string' ? value : '';
}

/** Throws when the recipient is not well formed, since it could then reach something other than what was shown. */
export function contactsOf(recipient: Recipient, identities: readonly PluginIdentity[]): Contact[] {
  const checked = (what: string, pattern: RegExp, value: string): string => {
    if (pattern.test(value)) return value;
    throw new UserError('bad-recipient', `its ${what} is not well formed`, '');
  };
  const field = (name: string, pattern: RegExp): string => checked(name, pattern, fieldOf(recipient, name));
  const service = (name: string, title: string): Contact[] => [{ name, action: `contact ${title} with your login` }];
  switch (recipient.type) {
    case 'pgp':
      // gpg would look for anything else, such as a mail address, on the network.
      checked('fingerprint', /^(0X)?[\dA-F]{8,64}!?$/, recipient.id);
      return [];
    case 'age': {
      const plugins = identities.length > 0 ? identities.map(({ plugin }) => plugin) : [pluginOf(recipient.id) ?? ''];
      const names = plugins.map((plugin) => `age-plugin-${checked('plugin name', /^[\w.+-]+$/, plugin)}`);
      return [...new Set(names)].map((name) => ({ name, action: `start the program ${name}` }));
    }
    case 'hc_vault': {
      const name = plain(field('vault_address', ADDRESS));
      for (const part of ['engine_path', 'key_name']) field(part, VAULT_PATH);
      return [{ name, action: `send your Vault token to ${name}`, vault: true }];
    }
    case 'azure_kv': {
      const name = plain(field('vault_url', ADDRESS));
      return service(name, `the Azure Key Vault at ${name}`);
    }
    case 'kms':
      field('arn', AWS_ARN);
      return service('aws-kms', 'AWS KMS');
    case 'gcp_kms':
      return service('gcp-kms', 'Google Cloud KMS');
    case 'hckms':
      field('key_id', /^[a-z\d-]+:[\w-]+$/);
      return service('huawei-kms', 'Huawei Cloud KMS');
  }
}

/** True when the user agreed ahead of time. Throws when they have ruled it out. */
export function isAllowed(host: Host, allow: readonly string[], { name, vault }: Contact): boolean {
  const vaults = vault ? itemsOf([host.environment('SOPS_HC_VAULT_ALLOWLIST')]) : [];
  if (vaults.length === 0) return itemsOf([...allow, host.environment('KEYLOUPE_ALLOW')]).includes(name);
  if (vaults.join() === 'all' || vaults.some((prefix) => `${name}/`.startsWith(`${prefix}/`))) return true;
  throw new UserError('not-allowed', `SOPS_HC_VAULT_ALLOWLIST does not allow ${name}`, '');
}

function itemsOf(lists: readonly (string | undefined)[]): string[] {
  return lists.flatMap((list = '') => list.split(',').map(plain)).filter(Boolean);
}

function plain(name: string): string {
  return name.trim().replace(/\/$/, '');
}
