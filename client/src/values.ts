// The commands that show, hide or copy plaintext.
import * as vscode from 'vscode';
import type { Commands } from './commands';
import type { Server } from './server';
import { fileName, type Views } from './views';

export function valuesAreShown(): boolean {
  return vscode.workspace.getConfiguration('keyloupe').get('hover.values') === 'show';
}

export function valueCommands(server: Server, views: Views): Commands {
  return {
    decryptPreview: (target) => views.open('decrypted', `${fileName(target)} (decrypted)`, target),
    templatePreview: (target) => views.open('template', `${fileName(target)} (Secret)`, target),

    async copyValue(target) {
      await vscode.env.clipboard.writeText((await server.read({ ...target, view: 'value', interactive: true })).text);
      vscode.window.setStatusBarMessage('$(check) Copied the value', 3000);
    },

    async showValue(target) {
      const start = target.ranges?.[0]?.start;
      const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === target.uri);
      if (!start || !editor || !(await server.run('allowHover', target))?.ok) return;
      const selection = new vscode.Range(start.line, start.character + 1, start.line, start.character + 1);
      await vscode.window.showTextDocument(editor.document, { viewColumn: editor.viewColumn, selection });
      await vscode.commands.executeCommand('editor.action.hideHover').then(undefined, () => undefined);
      await vscode.commands.executeCommand('editor.action.showHover');
    },

    async toggleValues() {
      const hiding = valuesAreShown();
      if (hiding) views.hideAll();
      const settings = vscode.workspace.getConfiguration('keyloupe');
      const inWorkspace = settings.inspect('hover.values')?.workspaceValue !== undefined;
      await settings.update('hover.values', hiding ? 'mask' : 'show', !inWorkspace);
    },
  };
}
