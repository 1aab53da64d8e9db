import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../support/tools';
import { findInFolders, watchFolders } from './disk';

it('finds a canary in any encoding, at any depth, and in a name', () => {
  const folder = scratchFolder({
    '.hidden/deep/utf8': 'a canary here',
    little: Buffer.concat([Buffer.of(1), Buffer.from('canary', 'utf16le')]),
    big: Buffer.from('canary', 'utf16le').swap16(),
    'canary.txt': '',
    clean: 'canar y',
  });
  const found = findInFolders([folder], 'canary').map((file) => relative(folder, file));
  expect(found.sort()).toEqual([join('.hidden/deep/utf8'), 'big', 'canary.txt', 'little']);
});

it('remembers a file that has gone again', () => {
  const folder = scratchFolder({ backup: 'canary' });
  const watcher = watchFolders([folder], 'canary');
  watcher.found();
  rmSync(join(folder, 'backup'));
  expect(watcher.stop()).toEqual([join(folder, 'backup')]);
});
