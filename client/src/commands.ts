import * as vscode from 'vscode';
import type { CommandTarget } from '../../server/src/protocol';
import { failureOf, showFailure } from './messages';
import type { Server } from './server';

/** By name, without `keyloupe.`. */
export type Commands = Readonly<Record<string, (target: CommandTarget) => unknown>>;

interface Manifest {
  readonly contributes: { readonly commands: readonly { readonly command: string }[] };
}

const NEED_NO_FOLDER = ['generateKey', 'lock', 'unlock'];

/** A command in package.json with no code of its own here runs the server's action of the same name. */
export function registerCommands(context: vscode.ExtensionContext, server: Server, own: Commands): void {
  const declared = (context.extension.packageJSON as Manifest).contributes.commands.map(({ command }) =>
    command.replace('keyloupe.', ''),
  );
  for (const name of new Set([...declared, ...Object.keys(own)])) {
    const run = own[name] ?? ((target: CommandTarget) => forward(server, name, target));
    const handler = async (given?: vscode.Uri | CommandTarget): Promise<unknown> => {
      try {
        return await run(targetOf(given));
      } catch (error) {
        return showFailure(failureOf(error));
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`keyloupe.${name}`, handler));
  }
}

/** With no file and no folder, the server would take the home folder for the repository. */
function forward(server: Server, name: string, target: CommandTarget): unknown {
  const hasPlace = target.uri?.startsWith('file:') || vscode.workspace.workspaceFolders?.length;
  if (hasPlace || NEED_NO_FOLDER.includes(name)) return server.run(name, target);
  return showFailure({ code: 'no-folder', message: "Open your repository's folder first." });
}

/** Links and lenses say where they are; menus give a file; the palette means the active editor. */
function targetOf(given: vscode.Uri | CommandTarget | undefined): CommandTarget {
  if (given && !(given instanceof vscode.Uri)) return given;
  const editor = vscode.window.activeTextEditor;
  const uri = (given ?? editor?.document.uri)?.toString();
  if (!editor || editor.document.uri.toString() !== uri) return { uri };
  const plain = ({ line, character }: vscode.Position): { line: number; character: number } => ({ line, character });
  return { uri, ranges: editor.selections.map(({ start, end }) => ({ start: plain(start), end: plain(end) })) };
}
