import type { Rule } from '../rule';
import { distinct, mentions, perScope } from '../shared/access';

const globalKeys = perScope(({ controller: { globalKey }, tenants }) =>
  globalKey && tenants.size > 0 ? [{ ...globalKey, tenants: [...tenants.values()].map(({ name }) => name) }] : [],
);

export const rule: Rule = {
  id: 'flux-global-key-multi-tenant',
  severity: 'warning',
  summary: 'kustomize-controller has a cluster-wide age key, and the cluster has tenants.',
  doc: `SOPS ciphertext is bound to no name or namespace. With a key on the controller (\`--sops-age-secret\`, or an age variable in its environment), any tenant can copy a file that is encrypted for that key and have Flux decrypt it into their own namespace. None of Flux's lockdown flags prevents that.

Give each tenant a key of its own, in a Secret in its namespace, and name it under \`spec.decryption.secretRef\`. Then take the key off the controller.`,
  *check(context) {
    if (!mentions(context.document, /sops-age-secret|SOPS_AGE_KEY/)) return;
    for (const found of globalKeys(context)) {
      const [{ name, origin }] = found;
      const [first, ...others] = distinct(found.flatMap(({ tenants }) => tenants));
      const who = others.length > 0 ? `${first} or any other tenant` : `the tenant ${first}`;
      yield {
        span: origin,
        message: `${name} gives the whole cluster one key, so ${who} can have a copy of anyone's file decrypted into their own namespace. Give each tenant its own key through spec.decryption.secretRef.`,
      };
    }
  },
};
