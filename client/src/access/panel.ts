import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { ACCESS_PICTURE, type CommandTarget, type Picture, type Place } from '../../../server/src/protocol';
import type { Server } from '../server';
import { renderPage } from './page';
import { opening } from './places';

/** The one webview. It can load nothing, and all that it can say is the number of a node to open. */
export class PicturePanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: { target: CommandTarget; picture: string; sources: readonly Place[] } | undefined;

  constructor(private readonly server: Server) {}

  /** False when there is no secret at the target. */
  async show(target: CommandTarget): Promise<boolean> {
    // A row of the tree carries more than the server needs.
    const plain = { uri: target.uri, ranges: target.ranges };
    const picture = await this.fetch(plain);
    if (!picture) return false;
    this.panel ??= this.create();
    this.draw(this.panel, plain, picture);
    this.panel.reveal();
    return true;
  }

  /** While the file is broken, as in the middle of typing, the last picture stays. */
  async refresh(): Promise<void> {
    const { shown } = this;
    const picture = shown && this.panel?.visible ? await this.fetch(shown.target).catch(() => null) : null;
    if (picture && shown && this.panel && this.shown === shown) this.draw(this.panel, shown.target, picture);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private fetch(target: CommandTarget): Promise<Picture | null> {
    return this.server.request(ACCESS_PICTURE, target);
  }

  private draw(panel: vscode.WebviewPanel, target: CommandTarget, picture: Picture): void {
    const { html, sources } = renderPage(picture, randomBytes(16).toString('hex'));
    const drawn = JSON.stringify(picture);
    panel.title = `Access: ${picture.title}`;
    // Setting the page again would lose the focus and the scroll position.
    if (drawn !== this.shown?.picture) panel.webview.html = html;
    this.shown = { target, picture: drawn, sources };
  }

  private create(): vscode.WebviewPanel {
    const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const panel = vscode.window.createWebviewPanel('keyloupe.access', 'Access', column, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      localResourceRoots: [],
    });
    panel.webview.onDidReceiveMessage((index: unknown) => {
      const source = typeof index === 'number' ? this.shown?.sources[index] : undefined;
      if (!source) return;
      const [uri, options] = opening(source);
      const viewColumn = panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
      void vscode.commands.executeCommand('vscode.open', uri, { ...options, viewColumn });
    });
    panel.onDidChangeViewState(() => void this.refresh());
    panel.onDidDispose(() => (this.panel = this.shown = undefined));
    return panel;
  }
}
