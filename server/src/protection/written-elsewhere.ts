import { formatPath, type Path } from '../document';
import { UserError } from '../user-error';

/** Ciphertext in its place would leave the text readable where it is written, and ciphertext there would change that field. */
export function writtenElsewhere(path: Path): UserError {
  const message = `${formatPath(path)} comes through a merge key or an alias, so its text is written elsewhere.`;
  return new UserError('alias', message, 'Move the value here, and encrypt it then.');
}
