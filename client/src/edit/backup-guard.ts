// Only a view that saves itself quickly stays out of VS Code's backups, and settings can undo that.
import * as vscode from 'vscode';
import { languageOf } from './address';

const SLOWEST_DELAY_MS = 500;

function isProtected(view: vscode.Uri): boolean {
  const files = vscode.workspace.getConfiguration('files', { uri: view, languageId: languageOf(view) });
  return (
    files.get('autoSave') === 'afterDelay' &&
    files.get('autoSaveDelay', Infinity) <= SLOWEST_DELAY_MS &&
    !files.get('autoSaveWhenNoErrors') &&
    !files.get('autoSaveWorkspaceFilesOnly')
  );
}

/** False when the settings would let plaintext reach the disk, and the user does not accept that. */
export async function mayOpen(view: vscode.Uri): Promise<boolean> {
  if (isProtected(view)) return true;
  const detail = `Your user or workspace settings change files.autoSave for [${languageOf(view)}]. Remove that to prevent it.`;
  const message = 'VS Code would write what you edit to its backup folder, in clear.';
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, 'Edit Anyway')) !== undefined;
}

/** Another language would lose those settings, and hand the text to that language's server. */
export async function keepLanguage(document: vscode.TextDocument): Promise<void> {
  const wanted = languageOf(document.uri);
  if (document.languageId !== wanted) await vscode.languages.setTextDocumentLanguage(document, wanted);
}
