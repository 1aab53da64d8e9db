// A whole SOPS file that stands, in base64, in the data of a Secret which is not itself encrypted.
import { decodeBase64 } from '../bytes';
import type { Document } from '../document';
import { fieldsAt, isSecretKind, type KubeObject, objectsIn, type Scalar } from '../kubernetes';
import type { BuiltObject, SopsMarker } from './model';
import { isEncrypted, objectsWrittenIn } from './object';
import { detectSops } from './summary';

export interface EmbeddedFile {
  readonly key: Scalar;
  readonly text: string;
  readonly marker: SopsMarker;
}

// SOPS metadata alone is longer.
const SHORTEST = 200;

export function embeddedFilesIn(object: BuiltObject): EmbeddedFile[] {
  if (!isSecretInClear(object)) return [];
  return fieldsAt(object.value, 'data').flatMap(({ key, value }) => {
    const isLong = value.kind === 'scalar' && value.value.length >= SHORTEST;
    const text = (isLong && decodeBase64(value.value)?.toString()) || '';
    const { marker } = detectSops(text);
    return marker ? { key, text, marker } : [];
  });
}

export function embeddedFilesWrittenIn(document: Document): EmbeddedFile[] {
  // Every write asks, and most are to an encrypted file, whose tree need not be copied for it.
  return objectsIn(document).some(isSecretInClear) ? objectsWrittenIn(document).flatMap(embeddedFilesIn) : [];
}

function isSecretInClear(object: KubeObject): boolean {
  return isSecretKind(object) && !isEncrypted(object.value);
}
