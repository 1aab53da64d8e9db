// Looks for a canary value in the files that the editor leaves behind.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The editor deletes files while we look. Any other failure would hide a leak, so it is thrown. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function filesUnder(folder: string): string[] {
  return (unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return entry.isFile() ? [path] : [];
  });
}

/** The files whose name or content holds the canary, in UTF-8 or UTF-16. */
export function findInFolders(folders: readonly string[], canary: string) {
  const forms = [Buffer.from(canary), Buffer.from(canary, 'utf16le'), Buffer.from(canary, 'utf16le').swap16()];
  return folders.flatMap(filesUnder).filter((file) => {
    const content = unlessGone(() => readFileSync(file));
    return file.includes(canary) || forms.some((form) => content?.includes(form));
  });
}

/** Keeps looking, because a backup of a dirty document lives only until the document is saved. */
export function watchFolders(folders: readonly string[], canary: string) {
  const seen = new Map<string, number>();
  function found() {
    for (const file of findInFolders(folders, canary)) if (!seen.has(file)) seen.set(file, Date.now());
    return [...seen.keys()];
  }
  const timer = setInterval(found, 100).unref();
  return {
    found,
    firstSeen: (file: string) => seen.get(file) ?? Date.now(),
    stop() {
      clearInterval(timer);
      return found();
    },
  };
}
