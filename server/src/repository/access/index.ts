// Who can read what in a cluster, from the built objects alone: its roles, its tenants and how Flux is set up.
export type { Controller, Setting } from './controller';
export { fluxWriters, isFluxGroup, resourceTypesOf } from './flux-api';
export { type Chain, doubtOf, readersOf, type Way } from './readers';
export { type Applied, type Bound, Scope } from './scope';
export { objectsWrittenIn, type Scopes, scopesOf } from './scopes';
export { type Tenant, TENANT_LABEL } from './tenants';
