import { expect, test } from 'vitest';
import { testWorkspace } from '../support/workspace';

test.each([
  [100, true],
  [5000, false],
])('among %i manifests, an open file stays parsed, and a closed one does: %s', (count, isKept) => {
  const names = Array.from({ length: count }, (_, index) => `${index}.yaml`);
  const repo = testWorkspace(Object.fromEntries(names.map((name) => [name, `name: ${name}\n`])));
  const { files } = repo.workspace.repositoryAt('/repo');
  repo.type('1.yaml', 'name: typed\n');
  const paths = [...files.paths()];
  const [closed, open] = [files.document('/repo/0.yaml'), files.document('/repo/1.yaml')];
  for (const path of paths) files.document(path);
  expect(files.document('/repo/1.yaml')).toBe(open);
  expect(files.document('/repo/0.yaml')).toEqual(closed);
  expect(files.document('/repo/0.yaml') === closed).toBe(isKept);
});
