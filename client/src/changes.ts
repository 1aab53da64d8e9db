// Show Changes: two decrypted views side by side. They have a scheme of their own, so Source Control never sees them.
import * as vscode from 'vscode';
import type { CommandTarget } from '../../server/src/protocol';
import type { Commands } from './commands';
import type { Server } from './server';
import { fileName, type Views } from './views';

interface Half {
  /** None for the file as it is now. */
  readonly revision: string | undefined;
  readonly label: string;
}

const CONFLICT_SIDES: readonly [Half, Half] = [
  { revision: ':2', label: 'ours' },
  { revision: ':3', label: 'theirs' },
];

export function changeCommands(server: Server, views: Views): Commands {
  return {
    async showChanges(target) {
      const halves = await halvesFor(server, target);
      if (!halves) return;
      const name = fileName(target);
      const prepare = async ({ revision, label }: Half): Promise<vscode.Uri> =>
        (await views.prepare('revision', `${name} (${label})`, { uri: target.uri, argument: revision })).uri;
      const [left, right] = halves;
      const title = `${name} (${left.label} ↔ ${right.label}, decrypted)`;
      await vscode.commands.executeCommand('vscode.diff', await prepare(left), await prepare(right), title);
    },
  };
}

async function halvesFor(server: Server, target: CommandTarget): Promise<readonly [Half, Half] | undefined> {
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === target.uri);
  if (/^<{7} /m.test(document?.getText() ?? '')) return CONFLICT_SIDES;
  const revision = target.argument ?? (await pickRevision(server, target));
  if (!revision) return undefined;
  return [
    { revision, label: revision },
    { revision: undefined, label: 'working tree' },
  ];
}

/** Offers the file's commits and the branches, and takes any other revision that is typed. */
async function pickRevision(server: Server, target: CommandTarget): Promise<string | undefined> {
  const { text } = await server.read({ uri: target.uri, view: 'revisions' });
  const rows = ['HEAD\tThe last commit', ...text.split('\n').filter(Boolean)].map((line) => line.split('\t'));
  const known = rows.map(([label = '', description]): vscode.QuickPickItem => ({ label, description }));
  const picker = vscode.window.createQuickPick();
  picker.title = `Compare ${fileName(target)} with`;
  picker.placeholder = 'Choose or type a branch, tag or commit';
  picker.matchOnDescription = true;
  picker.items = known;
  picker.onDidChangeValue((value) => {
    const label = value.trim();
    const isNew = label !== '' && !known.some((item) => item.label === label);
    picker.items = isNew ? [...known, { label, description: 'As typed' }] : known;
  });
  const revision = await new Promise<string | undefined>((resolve) => {
    // Enter can arrive before the item for what was typed is on show.
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.label ?? picker.value.trim()));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  return revision;
}
