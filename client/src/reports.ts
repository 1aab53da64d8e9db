import * as vscode from 'vscode';
import { type Report, SHOW_REPORT } from '../../server/src/protocol';
import type { Server } from './server';

/** A report holds no secret and is a list of things to do, so it opens as a new file that can be edited and kept. */
export function showReports({ client }: Server): vscode.Disposable {
  return client.onNotification(SHOW_REPORT, async ({ text }: Report) => {
    const document = await vscode.workspace.openTextDocument({ content: text, language: 'plaintext' });
    await vscode.window.showTextDocument(document, { preview: false });
  });
}
