// Edit Decrypted: a normal text editor on plaintext that is kept in memory, and encrypted into its file on saving.
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { CommandTarget, OpenPlaintextParams, PlaintextVersion } from '../../../server/src/protocol';
import type { Commands } from '../commands';
import type { Server } from '../server';
import { documentOf, sourceOf, tabsOf, titleOf, viewUri } from './address';
import { keepLanguage, mayOpen } from './backup-guard';
import { Drafts } from './drafts';
import { EditSession, openPlaintext, sameText, type Surroundings } from './edit-session';
import { MemoryFiles, SCHEME } from './memory-files';
import { markUnsaved } from './unsaved-marks';

const LOAD_STEP_MS = 25;
const LOAD_STEPS = 400;

export function editCommands(context: vscode.ExtensionContext, server: Server): Commands {
  const views = new EditViews(context, server);
  context.subscriptions.push(markUnsaved(views));
  const viewOf = ({ uri = '' }: CommandTarget): vscode.Uri => vscode.Uri.parse(uri);
  const opening =
    (how: OpenPlaintextParams) =>
    (target: CommandTarget): Promise<void> =>
      viewOf(target).scheme === SCHEME ? views.show(viewOf(target)) : views.open({ ...target, ...how });
  return {
    editDecrypted: opening({}),
    editDecoded: opening({ part: { decoded: true } }),
    editValue: opening({ atCursor: true }),
    saveEdits: (target) => views.save(viewOf(target)),
    discardEdits: (target) => views.discard(viewOf(target)),
  };
}

class EditViews {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly files = new MemoryFiles();
  private readonly sessions = new Map<string, EditSession>();
  /** Edits of closed views that could not be encrypted as a draft. */
  private readonly held = new Map<string, PlaintextVersion>();
  private readonly around: Surroundings;

  constructor(context: vscode.ExtensionContext, server: Server) {
    const { workspace, window, languages } = vscode;
    const problems = languages.createDiagnosticCollection('keyloupe-edit');
    this.around = { server, problems, drafts: new Drafts(context), changed: () => this.changed.fire() };
    context.subscriptions.push(
      this.changed,
      problems,
      workspace.registerFileSystemProvider(SCHEME, this.files, { isCaseSensitive: true }),
      workspace.onDidOpenTextDocument((document) => document.uri.scheme === SCHEME && keepLanguage(document)),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.documentChanged(document);
      }),
      // Not awaited: the editor's own save, into memory, must not wait for a prompt. A save that meets a running
      // auto-save raises no event, so package.json also binds the usual key to saveEdits.
      workspace.onWillSaveTextDocument(({ document, reason }) => {
        if (reason === vscode.TextDocumentSaveReason.Manual) void this.save(document.uri);
      }),
      window.tabGroups.onDidChangeTabs(() => void this.endClosed()),
      window.tabGroups.onDidChangeTabGroups(() => void this.endClosed()),
      server.onKeyStatus(({ forgotten }) => forgotten && this.closeAll()),
    );
    for (const view of this.unsaved()) void this.remind(view, 'from last time');
  }

  isOpen(view: vscode.Uri): boolean {
    return this.sessions.has(view.toString());
  }

  unsaved(): vscode.Uri[] {
    const closed = [...this.around.drafts.views(), ...this.held.keys()].filter((view) => !this.sessions.has(view));
    const open = [...this.sessions].flatMap(([view, { isEdited }]) => (isEdited ? view : []));
    return [...new Set([...open, ...closed])].map((view) => vscode.Uri.parse(view));
  }

  async open(params: OpenPlaintextParams): Promise<void> {
    const opened = await openPlaintext(this.around.server, { ...params, interactive: true });
    await this.show(viewUri(params.uri ?? '', opened), opened);
  }

  /** With the edits that were left in it, if there are any. */
  async show(view: vscode.Uri, fresh?: PlaintextVersion): Promise<void> {
    const id = view.toString();
    const viewColumn = tabsOf(view)[0]?.group.viewColumn;
    if (this.isOpen(view)) return void (await vscode.window.showTextDocument(view, { viewColumn, preview: false }));
    const version = this.held.get(id) ?? (await this.versionFor(view, fresh));
    if (!(await mayOpen(view))) return;

    const document = await this.load(view, version.edited ?? version.text);
    await keepLanguage(document);
    await vscode.window.showTextDocument(view, { viewColumn, preview: false });
    if (this.isOpen(view)) return;
    const session = new EditSession(view, version, this.around);
    this.sessions.set(id, session);
    this.held.delete(id);
    session.typed((documentOf(view) ?? document).getText());
  }

  async save(view: vscode.Uri): Promise<void> {
    await this.sessions.get(view.toString())?.save();
  }

  async discard(view: vscode.Uri): Promise<void> {
    const question = `Discard your edits of ${titleOf(view)}?`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true }, 'Discard'))) return;
    await this.end(view);
    this.held.delete(view.toString());
    this.around.drafts.remove(view);
    this.changed.fire();
  }

  private async versionFor(view: vscode.Uri, fresh: PlaintextVersion | undefined): Promise<PlaintextVersion> {
    const draft = this.around.drafts.get(view);
    if (fresh && !draft) return fresh;
    try {
      return await openPlaintext(this.around.server, { ...sourceOf(view), ...draft, interactive: true });
    } catch (error) {
      // The reminder is the way to discard a draft that stands in the way.
      if (draft) void this.remind(view, 'that could not be opened');
      throw error;
    }
  }

  /** A document that VS Code still holds takes a moment to show its new content. */
  private async load(view: vscode.Uri, text: string): Promise<vscode.TextDocument> {
    this.files.load(view, text);
    for (let step = 0; step < LOAD_STEPS; step++) {
      const document = await vscode.workspace.openTextDocument(view);
      if (sameText(document.getText(), text)) return document;
      await pause(LOAD_STEP_MS);
    }
    this.files.load(view, undefined);
    throw new Error(`The editor did not load ${titleOf(view)}. Close its tab, and try again.`);
  }

  private documentChanged(document: vscode.TextDocument): void {
    const id = document.uri.toString();
    this.sessions.get(id)?.typed(document.getText());
    for (const session of this.sessions.values()) if (session.source === id) session.sourceChanged();
  }

  private async endClosed(): Promise<void> {
    // A tab that moves to another group is closed first.
    await pause(LOAD_STEP_MS * 4);
    for (const { view } of [...this.sessions.values()]) {
      if (tabsOf(view).length === 0 && (await this.end(view))) void this.remind(view, 'from the tab that you closed');
    }
  }

  private closeAll(): void {
    for (const { view } of [...this.sessions.values()]) {
      void this.end(view).then((unsaved) =>
        unsaved ? this.remind(view, 'from before the keys were locked') : undefined,
      );
    }
  }

  /** Closes a view and takes its plaintext out of the editor. True when edits are left to save. */
  private async end(view: vscode.Uri): Promise<boolean> {
    const id = view.toString();
    const session = this.sessions.get(id);
    if (!session) return false;
    this.sessions.delete(id);
    const document = documentOf(view);
    if (document?.isDirty) await document.save();
    await vscode.window.tabGroups.close(tabsOf(view), true);
    this.files.load(view, undefined);
    const undrafted = await session.end();
    if (undrafted) this.held.set(id, undrafted);
    this.changed.fire();
    return session.isEdited;
  }

  private async remind(view: vscode.Uri, since: string): Promise<void> {
    const kept = this.held.has(view.toString()) ? 'only until this window closes' : 'encrypted';
    const message = `${titleOf(view)} has unsaved edits ${since}. They are kept, ${kept}.`;
    const picked = await vscode.window.showWarningMessage(message, 'Reopen', 'Discard');
    if (picked)
      await vscode.commands.executeCommand(`keyloupe.${picked === 'Reopen' ? 'editDecrypted' : 'discardEdits'}`, view);
  }
}
