// One open view: its text, the ciphertext that it came from, and keeping the two in step.
import * as vscode from 'vscode';
import {
  CHECK_PLAINTEXT,
  type CheckedPlaintext,
  type EditedPlaintext,
  OPEN_PLAINTEXT,
  type OpenedPlaintext,
  type OpenPlaintextParams,
  type PlaintextVersion,
  WRITE_PLAINTEXT,
  type WrittenPlaintext,
} from '../../../server/src/protocol';
import { failureOf, notify, showFailure } from '../messages';
import type { Server } from '../server';
import { documentOf, sourceOf, tabsOf, titleOf } from './address';
import type { Drafts } from './drafts';

const PAUSE_MS = 250;
const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  information: vscode.DiagnosticSeverity.Information,
};

export interface Surroundings {
  readonly server: Server;
  readonly drafts: Drafts;
  readonly problems: vscode.DiagnosticCollection;
  /** Whether something is unsaved may have changed. */
  readonly changed: () => void;
}

/** An editor gives a document one kind of line break, and hides its byte order mark. */
export function sameText(a: string, b: string): boolean {
  const normal = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  return a === b || normal(a) === normal(b);
}

export function openPlaintext(server: Server, params: OpenPlaintextParams): Promise<OpenedPlaintext> {
  return server.request(OPEN_PLAINTEXT, { ...params, unsaved: documentOf(params.uri ?? '')?.isDirty });
}

export class EditSession {
  /** The encrypted file. */
  readonly source: string;
  private text: string;
  private drafted: string | undefined;
  private confirmation: vscode.Disposable | undefined;
  private ended = false;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly watcher: vscode.FileSystemWatcher;

  constructor(
    readonly view: vscode.Uri,
    private version: PlaintextVersion,
    private readonly around: Surroundings,
  ) {
    this.source = sourceOf(view).uri;
    this.text = version.edited ?? version.text;
    const folder = vscode.Uri.joinPath(vscode.Uri.parse(this.source), '..');
    this.watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '*'));
    const notice = (uri: vscode.Uri): unknown => uri.toString() === this.source && this.sourceChanged();
    this.watcher.onDidChange(notice);
    this.watcher.onDidCreate(notice);
    this.typed(this.text);
  }

  get isEdited(): boolean {
    return !sameText(this.text, this.version.text);
  }

  typed(text: string): void {
    this.text = text;
    if (this.isEdited) this.confirmation?.dispose();
    this.around.changed();
    // Not put off by further typing, so that a crash costs a moment's work at most.
    this.soon('check', () => this.check());
  }

  /** A view without edits follows its file. One with edits is merged with it on saving. */
  sourceChanged(): void {
    this.soon('reload', () => this.inTurn(() => this.reload()));
  }

  save(): Promise<void> {
    return this.inTurn(() => this.write()).catch((error: unknown) => {
      const { code, message } = failureOf(error);
      showFailure({ code, message: `${titleOf(this.view)} was not saved. ${message}` });
    });
  }

  /** Ends the session. Returns the edits if they could not be kept as a draft, so that the caller holds on to them. */
  async end(): Promise<PlaintextVersion | undefined> {
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.watcher.dispose();
    await this.queue;
    if (!this.isEdited) this.around.drafts.remove(this.view);
    else if (this.drafted !== this.text) await this.check();
    this.ended = true;
    this.around.problems.delete(this.view);
    return this.isEdited && this.drafted !== this.text ? { ...this.version, edited: this.text } : undefined;
  }

  private soon(name: string, action: () => unknown): void {
    if (this.timers.has(name)) return;
    const run = (): unknown => this.timers.delete(name) && action();
    this.timers.set(name, setTimeout(run, PAUSE_MS));
  }

  private inTurn(action: () => Promise<void>): Promise<void> {
    const result = this.queue.then(action);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private send<Answer>(method: string, text: string): Promise<Answer> {
    const { base, part } = this.version;
    const params: EditedPlaintext = { uri: this.source, base, part, text, unsaved: documentOf(this.source)?.isDirty };
    return this.around.server.request<Answer>(method, params);
  }

  private async check(): Promise<void> {
    const { drafts, problems, changed } = this.around;
    const { text, version } = this;
    try {
      const checked = await this.send<CheckedPlaintext>(CHECK_PLAINTEXT, text);
      if (this.ended || version !== this.version) return;
      if (text === this.text) problems.set(this.view, checked.problems.map(toDiagnostic));
      const { base, part } = version;
      if (this.isEdited) drafts.put({ view: this.view.toString(), base, part, draft: checked.draft });
      else drafts.remove(this.view);
      this.drafted = text;
      changed();
    } catch (error) {
      if (this.ended) return;
      const message = `These edits are not checked, and would not survive a crash. ${failureOf(error).message}`;
      const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
      problems.set(this.view, this.isEdited ? [toDiagnostic({ range, message, severity: 'warning' })] : []);
    }
  }

  private async write(): Promise<void> {
    if (!this.isEdited) return void vscode.window.setStatusBarMessage('Nothing changed', 3000);
    const { text } = this;
    const file = documentOf(this.source);
    const inBuffer = file?.isDirty;
    const written = await this.send<WrittenPlaintext>(WRITE_PLAINTEXT, text);
    await this.adopt(written, text);
    const title = titleOf(this.view);
    if (written.edited !== undefined) {
      const advice = 'Both versions are marked in the text: keep what is right, and save again.';
      void notify('Warning', `${title} was not saved, since the same lines changed in the file. ${advice}`);
    } else if (inBuffer && !(await file.save())) {
      void notify('Warning', `${title} is encrypted in its own tab, but that could not be saved.`);
    } else {
      this.confirmation = vscode.window.setStatusBarMessage('$(check) Encrypted and saved', 3000);
    }
  }

  private async reload(): Promise<void> {
    const { text, version } = this;
    if (this.isEdited) return;
    // A file can be unreadable for a moment, as during a checkout. Saving looks at it again.
    const params = { uri: this.source, base: version.base, part: version.part };
    const opened = await openPlaintext(this.around.server, params).catch(() => undefined);
    if (opened && opened.base !== version.base) await this.adopt(opened, text);
  }

  /** Goes on from a later version, which answers the text `sent`. */
  private async adopt(version: PlaintextVersion, sent: string): Promise<void> {
    const shown = version.edited ?? version.text;
    // Text typed meanwhile lacks what the file brought. Keeping the old version makes the next save merge that again.
    if (!sameText(shown, sent) && (this.text !== sent || !(await this.show(shown)))) return;
    this.version = version;
    this.drafted = undefined;
    if (!this.isEdited) this.around.drafts.remove(this.view);
    this.typed(this.text);
  }

  /** By an edit: a file that changes under a dirty document makes its save fail, and VS Code then backs it up. */
  private async show(text: string): Promise<boolean> {
    const document = documentOf(this.view);
    if (!document || tabsOf(this.view).length === 0) {
      this.text = text;
      return true;
    }
    const edit = new vscode.WorkspaceEdit();
    edit.replace(this.view, new vscode.Range(0, 0, document.lineCount, 0), text);
    const applied = await vscode.workspace.applyEdit(edit);
    if (applied) this.text = document.getText();
    return applied;
  }
}

function toDiagnostic({ range, message, severity, rule }: CheckedPlaintext['problems'][number]): vscode.Diagnostic {
  const { start, end } = range;
  const place = new vscode.Range(start.line, start.character, end.line, end.character);
  return Object.assign(new vscode.Diagnostic(place, message, SEVERITIES[severity]), { source: 'keyloupe', code: rule });
}
