import * as vscode from 'vscode';
import type { CommandTarget, ReadPlaintextParams } from '../../server/src/protocol';
import { failureOf } from './messages';
import type { Server } from './server';

const SCHEME = 'keyloupe-view';
const TYPING_PAUSE_MS = 150;
const HIDDEN = '# Hidden. Run the command again to show it.\n';

/**
 * Read-only documents whose text comes from the server. A content provider is the one kind of document that
 * VS Code never backs up to disk.
 */
export class Views implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** The views that the user asked for. One that VS Code restores at start-up shows nothing until they ask again. */
  private readonly shown = new Map<string, ReadPlaintextParams>();
  private readonly subscriptions: vscode.Disposable[];
  private typing: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      // A view can depend on any file, such as an overlay.
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.uri.scheme !== 'file' || contentChanges.length === 0 || this.shown.size === 0) return;
        clearTimeout(this.typing);
        this.typing = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
      }),
      server.onKeyStatus(({ forgotten }) => (forgotten ? this.hideAll() : this.refresh())),
    ];
  }

  /** Opens a view beside the editor, under a name such as `db.yaml (decrypted)`. A failure opens nothing. */
  async open(view: string, title: string, target: CommandTarget): Promise<void> {
    await vscode.window.showTextDocument(await this.prepare(view, title, target), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  /** The view's document, not yet shown. */
  async prepare(view: string, title: string, target: CommandTarget): Promise<vscode.TextDocument> {
    const params = { ...target, view };
    const { language } = await this.server.read({ ...params, interactive: true });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title}`, query: `${view} ${target.uri ?? ''}` });
    this.shown.set(uri.toString(), params);
    this.changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    const known = await vscode.languages.getLanguages();
    return vscode.languages.setTextDocumentLanguage(document, known.includes(language) ? language : 'ini');
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const params = this.shown.get(uri.toString());
    try {
      const text = params && (await this.server.read(params)).text;
      return text !== undefined && this.shown.has(uri.toString()) ? text : HIDDEN;
    } catch (error) {
      return `${failureOf(error).message.replace(/^/gm, '# ')}\n`;
    }
  }

  hideAll(): void {
    this.shown.clear();
    this.refresh();
  }

  dispose(): void {
    clearTimeout(this.typing);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) this.changed.fire(uri);
  }
}

export function fileName({ uri = '' }: CommandTarget): string {
  return vscode.Uri.parse(uri).path.split('/').at(-1) ?? '';
}
