import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { clusterPrograms } from '../../scripts/cluster.mjs';
import { expectAgreement } from '../interop/rbac-oracle';
import { describeWith } from '../support/tools';

describeWith(clusterPrograms, 'RBAC with the roles that Flux ships', () => {
  it.runIf(process.env.KEYLOUPE_PUBLIC_VECTORS)('agrees with a real API server on every question', async () => {
    const folder = join(process.env.KEYLOUPE_PUBLIC_VECTORS, 'rbac');
    const manifests = readdirSync(folder)
      .flatMap((name) => parseAllDocuments(readFileSync(join(folder, name), 'utf8')))
      .map((document) => document.toJS());
    expect(manifests.map(({ metadata }) => metadata.name)).toEqual(expect.arrayContaining(['flux-view', 'flux-edit']));
    await expectAgreement(manifests);
  });
});
