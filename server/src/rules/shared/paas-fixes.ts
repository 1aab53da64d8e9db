import type { Document, TextEdit } from '../../document';
import { editFix, type Fix } from '../rule';
import { unlessRefused } from './fixes';

export const SET_AGAIN: readonly Fix[] = [
  { title: 'Set the value again', action: 'setValue' },
  { title: 'Encrypt an SSH key file in its place', action: 'encryptKeyFile' },
];

export function fixIfPossible(title: string, document: Document, edits: () => TextEdit[], automatic = false): Fix[] {
  return unlessRefused(() => [editFix(title, document, edits(), automatic)]);
}
