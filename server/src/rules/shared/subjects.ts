// What a file must hold for a rule to have anything to say.
import { paasObjectsIn } from '../../schemes/paas';
import { sopsFilesIn } from '../../schemes/sops';
import type { Subject } from '../rule';
import { kustomizationsIn } from './flux';
import { sealedSecretsOf } from './sealed-secrets';
import { secretsAndTemplatesIn } from './secrets';

export const withSops: Subject = ({ document }) => sopsFilesIn(document).length > 0;
export const withOpenedSops: Subject = ({ opened }) => opened.length > 0;
export const withSealedSecret: Subject = (context) => sealedSecretsOf(context).length > 0;
export const withPaas: Subject = ({ document }) => paasObjectsIn(document).length > 0;
export const withSecret: Subject = ({ document }) => secretsAndTemplatesIn(document).length > 0;
export const withKustomization: Subject = (context) => kustomizationsIn(context).length > 0;
