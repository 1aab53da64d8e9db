import type { MadeSecret } from '../../analysis/references';
import { isSecretKey, originAt } from '../../kubernetes';
import type { Report, Rule, RuleContext } from '../rule';
import { merged } from '../shared/flux';
import { labelRefusals, missingKeys } from '../shared/secret-refusals';
import { indexFor, isApplied, withMaker } from './uses';

export const rule: Rule = {
  id: 'secret-maker-invalid',
  severity: 'error',
  only: withMaker,
  summary: 'The API server will refuse the Secret that this object or generator makes.',
  doc: `A SealedSecret, a SopsSecret or an ExternalSecret is accepted, and then its controller cannot create the Secret. Only the controller's log says so. This checks the labels and annotations of the template, the names of the keys, and the keys that the \`type\` requires.

A generator's env file is not read by a shell: \`export NAME=value\` gives the key \`export NAME\`.`,
  check(context) {
    const secrets = indexFor(context)?.secretsIn(context.document.path) ?? [];
    return merged(secrets.flatMap((secret) => faultsOf(context, secret)));
  },
};

function faultsOf(context: RuleContext, secret: MadeSecret): Report[] {
  const { maker, values, metadata, type, hasAllKeys, hasKnownType, typeAt, site } = secret;
  // A Secret that is written out is judged by itself, and a file that no build takes may be a patch or a template.
  if ((maker.kind === 'Secret' && !maker.inputs) || maker.kind.startsWith('Paas') || maker.doubts.length > 0) return [];
  if (site.isLoose && !isApplied(context.repository, secret)) return [];
  const badKeys = [...values].filter(([key]) => !isSecretKey(key) && !/[${]\{/.test(key));
  const missing = hasAllKeys && hasKnownType ? missingKeys(type ?? '', [...values.keys()]) : undefined;
  const faults = [
    ...(maker.kind === 'SealedSecret' ? [] : badKeys).map(([key, { origin }]) => ({
      span: origin,
      message: /^export\s/.test(key)
        ? `kustomize takes "${key}" for the key, which the API server refuses. Remove "export".`
        : 'A key in a Secret may hold only letters, digits, "-", "_" and ".". Rename it.',
    })),
    ...(metadata
      ? labelRefusals(metadata).map(({ path, message }) => ({ span: originAt(metadata, ...path), message }))
      : []),
    ...(missing ? [{ span: typeAt, message: missing }] : []),
  ];
  return faults.filter(({ span }) => span.file === context.document.path);
}
