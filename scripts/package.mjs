// Packs dist/ into build/keyloupe.vsix.
import { mkdirSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

mkdirSync('build', { recursive: true });
await createVSIX({
  packagePath: 'build/keyloupe.vsix',
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
