import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { binding, cluster, overlay, RBAC, tenant } from '../support/access';
import { describeWith, runTool, scratchFolder } from '../support/tools';
import { testWorkspace } from '../support/workspace';

describeWith(['kustomize'], 'the remedies of rbac-tenant-too-broad', () => {
  it('build with real kustomize, to the objects that they promise', async () => {
    const files = {
      ...cluster(),
      'clusters/prod/kustomization.yaml': overlay('flux-system, a.yaml, rbac.yaml'),
      'clusters/prod/a.yaml': tenant('a'),
      'clusters/prod/rbac.yaml': binding('devs', 'a', 'edit', 'Group devs'),
    };
    const repo = testWorkspace(files);
    const [{ fixes }] = (await repo.check('clusters/prod/rbac.yaml')).findings;
    for (const fix of fixes) await repo.apply(fix);
    const folder = scratchFolder(Object.fromEntries(Object.keys(files).map((name) => [name, repo.read(name)])));
    const built = parseAllDocuments(runTool('kustomize', ['build', 'clusters/prod'], { cwd: folder }).stdout);
    const named = (name) => built.map((one) => one.toJS()).find(({ metadata }) => metadata.name === name);

    expect(named('flux-edit').metadata.labels).toEqual({ [`${RBAC}/aggregate-to-admin`]: 'true' });
    expect(named('devs-view')).toMatchObject({ roleRef: { name: 'view' }, subjects: [{ name: 'devs' }] });
    expect(named('devs-admin')).toMatchObject({ roleRef: { name: 'admin' }, subjects: [{ name: 'a' }] });
  });
});
