import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placesIn } from '../../server/src/deploy/flux/substitution/places';
import { siftValues } from '../../server/src/deploy/sift';
import { parse, textAt } from '../../server/src/document';
import { fieldsAt, idOf, toValue } from '../../server/src/kubernetes';
import { referencesOf } from '../../server/src/kubernetes/references';
import { release } from '../support/references';
import { runs } from '../support/runs';
import { graphOf } from './support';

const KEYS = `image port env envFrom ingress tls enabled optional name key kind type namespace secretKeyRef secretName
  existingSecret passwordKey secretKeys imagePullSecrets certificateRefs credentialName configMapRef \${FIELD}`;
const WORDS = ['db', 'false', 'true', 'Secret', 'secret', '"${HOST}"', '"$$"', '*shared', '*plain'];

const { map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(...WORDS), tie('map'), tie('list')),
  list: fc.array(tie('value'), { maxLength: 2 }).map((items) => `[${items.join(', ')}]`),
  map: fc
    .tuple(fc.dictionary(fc.constantFrom(...KEYS.split(/\s+/)), tie('value'), { maxKeys: 4 }), fc.nat(5))
    .map(([fields, merges]) => [
      ...(merges === 0 ? ['<<: *shared '] : []),
      ...Object.entries(fields).map(([key, value]) => `"${key}": ${value} `),
    ])
    .map((entries) => `{${entries.join(', ')}}`),
}));

function knowledgeOf(node) {
  const value = toValue(node, (span) => ({ file: 'a.yaml', ...span }));
  const references = referencesOf({ ...idOf(value), value }).map(({ holder, ...rest }) => [rest, holder.span]);
  return { references, variables: placesIn(value) };
}

test('sifted values have the references and the variables of whole ones', () => {
  let found = 0;
  const property = fc.property(map, (values) => {
    const head = 'kind: HelmRelease\nx: &shared {name: db, key: login}\ny: &plain {port: 80}\n';
    const { text, roots, problems } = parse('a.yaml', `${head}spec:\n  values: ${values}\n`);
    expect(problems).toEqual([]);
    const whole = knowledgeOf(roots[0]);
    found += whole.references.length;
    expect(knowledgeOf(siftValues(text, roots[0]))).toEqual(whole);
  });
  fc.assert(property, runs(500));
  expect(found).toBeGreaterThan(100);
});

test.each([
  ['nothing', undefined, ['auth']],
  ['its settings', release({ timeout: '5m' }), ['auth']],
  ['its values', release({ values: { image: { tag: 'v2' } } }), ['image', 'auth']],
])('a release keeps the values that it needs when a patch changes %s', (_, patch, kept) => {
  const { graph } = graphOf({
    'app/kustomization.yaml': { resources: ['web.yaml'], ...(patch && { patches: [{ path: 'patch.yaml' }] }) },
    'app/web.yaml': release({ values: { image: { repository: 'web' }, auth: { existingSecret: 'db' } } }),
    ...(patch && { 'app/patch.yaml': patch }),
  });
  const [{ value }] = graph.appliers[0].objects;
  expect(fieldsAt(value, 'spec', 'values').map(({ key }) => key.value)).toEqual(kept);
  expect(textAt(value, 'spec', 'values', 'image', 'repository')).toBe(kept.includes('image') ? 'web' : undefined);
  expect(textAt(value, 'spec', 'timeout')).toBe(patch?.spec.timeout);
});
