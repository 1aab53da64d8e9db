import type { Rule } from '../rule';
import { rule as schemaInvalid } from './schema-invalid';

export const SCHEMA_RULES: readonly Rule[] = [schemaInvalid];
