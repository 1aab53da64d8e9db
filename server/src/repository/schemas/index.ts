// Checks a Kubernetes object against its kind's schema as a strict API server would, and makes stand-ins that pass.
export { loadSchemas, type Schemas } from './catalog';
export { standInFor, type StandIn } from './stand-in';
export { validateObject, type Validation } from './validate';
export type { SchemaProblem, ValidateOptions } from './walk';
