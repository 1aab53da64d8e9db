import type { Rule } from '../rule';
import { rule as privateKeyCommitted } from './private-key-committed';
import { rule as secretInvalid } from './secret-invalid';
import { rule as secretPlaintext } from './secret-plaintext';
import { rule as secretValueType } from './secret-value-type';

export const SECRET_RULES: readonly Rule[] = [privateKeyCommitted, secretPlaintext, secretValueType, secretInvalid];
