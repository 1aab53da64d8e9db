import type { Rule } from '../rule';
import { rule as fileUnreadable } from './file-unreadable';
import { rule as keyloupeConfigInvalid } from './keyloupe-config-invalid';
import { rule as mergeConflict } from './merge-conflict';

export const FILE_RULES: readonly Rule[] = [fileUnreadable, mergeConflict, keyloupeConfigInvalid];
