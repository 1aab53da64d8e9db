import { resolve } from '../paths';
import type { Files } from '../repository';
import type { Steps } from '../repository/steps';
import type { FileTree } from './file-tree';
import { Graph } from './graph';
import { findAppliers, type Surroundings } from './roots';

export function* buildGraph(fileTree: FileTree, surroundings: Surroundings): Steps<Graph> {
  const appliers = yield* findAppliers(fileTree, surroundings);
  const encrypted = new Set<string>();
  for (const { file, role, bare } of appliers.flatMap(({ uses }) => uses)) {
    const depth = bare ? 'manifest' : role.endsWith('patch') ? 'whole' : undefined;
    if (depth && fileTree.summary(file, depth).encrypted) encrypted.add(file);
  }
  yield;
  return new Graph(appliers, encrypted);
}

export function gitRemotes(files: Files): string[] {
  const config = files.text(resolve(files.root, '.git/config')) ?? '';
  const remotes = config.split(/^\[/m).filter((section) => section.startsWith('remote '));
  return remotes.flatMap((section) => /^[ \t]*url *= *(\S+)/m.exec(section)?.[1] ?? []);
}
