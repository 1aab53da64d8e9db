import type { Document, TextEdit } from '../../document';
import { UserError } from '../../user-error';
import { editFix, type Fix } from '../rule';

export const SET_AGAIN: readonly Fix[] = [
  { title: 'Set the value again', action: 'setValue' },
  { title: 'Encrypt an SSH key file in its place', action: 'encryptKeyFile' },
];

/** No fix where the edit cannot be made, as behind an alias. */
export function fixIfPossible(title: string, document: Document, edits: () => TextEdit[], automatic = false): Fix[] {
  try {
    return [editFix(title, document, edits(), automatic)];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
