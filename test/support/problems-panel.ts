import { expect } from 'vitest';
import { Diagnostics } from '../../server/src/lsp/diagnostics';
import { breathe } from '../../server/src/repository/steps';
import { testWorkspace } from './workspace';

/** The server's own `Diagnostics` over a test workspace. `after` reports changed paths, and gives all that is shown then. */
export function problemsPanel({ workspace }) {
  const shown = {};
  const diagnostics = new Diagnostics({
    workspace,
    open: new Map(),
    uriOf: (path) => path,
    rangeOf: (_, { start, end }) => ({ start, end }),
    logBug: (error) => (shown.bug = error),
    connection: {
      window: { createWorkDoneProgress: async () => undefined },
      sendDiagnostics: ({ uri, diagnostics: all }) => (shown[uri] = all.length > 0 ? all : undefined),
    },
  });
  diagnostics.everythingChanged();
  return {
    rescan: () => diagnostics.everythingChanged(),
    async after(...paths) {
      for (const path of paths) diagnostics.changed(path);
      while (diagnostics.working) await breathe();
      expect(shown.bug).toBeUndefined();
      return { ...shown };
    },
  };
}

/** Adds, shifts and deletes each file in turn, and expects after each step what a fresh start shows. */
export async function expectToStayFresh(files, options) {
  const start = async (all) => {
    const repo = testWorkspace({ 'README.md': 'Fleet', ...all }, options);
    const panel = problemsPanel(repo);
    return { repo, panel, shown: await panel.after() };
  };
  const { shown: whole } = await start(files);
  for (const [name, text] of Object.entries(files)) {
    if (typeof text !== 'string' || /^(\/|\.git\/)/.test(name)) continue;
    const {
      repo,
      panel,
      shown: without,
    } = await start(Object.fromEntries(Object.entries(files).filter(([other]) => other !== name)));
    const shifted = `# A remark.\n${text}`;
    const steps = [
      ['adding', text, whole],
      ['shifting', shifted, (await start({ ...files, [name]: shifted })).shown],
      ['restoring', text, whole],
      ['deleting', undefined, without],
    ];
    const path = repo.path(name);
    for (const [step, content, fresh] of steps) {
      if (content === undefined) repo.host.disk.delete(path);
      else repo.host.disk.set(path, content);
      repo.workspace.changedOnDisk(path);
      expect(await panel.after(path), `after ${step} ${name}`).toEqual(fresh);
    }
  }
}
