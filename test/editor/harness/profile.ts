import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quietSettings } from './settings.mjs';

export type Folders = ReturnType<typeof createProfile>;

/** Everything that the editor may write, outside the workspace, under one private folder. */
export function createProfile(settings: Record<string, unknown>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'keyloupe-editor-')));
  const folders = {
    root,
    home: join(root, 'home'),
    temporary: join(root, 'tmp'),
    userData: join(root, 'data'),
    extensions: join(root, 'extensions'),
    browser: join(root, 'browser'),
  };
  for (const folder of [...Object.values(folders), join(folders.userData, 'User')])
    mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folders.userData, 'User', 'settings.json'),
    JSON.stringify({ ...quietSettings, ...settings }, null, 2),
  );
  return folders;
}

export function removeProfile(folders: Folders) {
  rmSync(folders.root, { recursive: true, force: true, maxRetries: 10 });
}
