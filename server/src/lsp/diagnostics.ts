// Decides what to check and when, and pushes the findings.
import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, DiagnosticSeverity, type WorkDoneProgressServerReporter } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { prepareFor } from '../analysis/freshness';
import { knownSecretsOf } from '../analysis/known-secrets';
import { isInside } from '../paths';
import type { Repository } from '../repository';
import { breathe, inSlices, SLICE_MS } from '../repository/steps';
import type { Finding } from '../rules';
import { type Checked, checkFile, filesToCheck } from '../commands';
import { affectedBy } from '../commands/affected';
import { type Session, toRange } from './session';

// Long enough to join the edits of a held key or of several cursors. A check costs too little to wait for more.
const TYPING_PAUSE_MS = 25;
const PROGRESS_FROM_FILES = 300;
const PROGRESS_AFTER_MS = 1000;
const MAX_PER_FILE = 1000;

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
};

export class Diagnostics {
  /** Files that were edited. Each is checked ahead of the background queue, to which it adds the files it affects. */
  private readonly edited = new Set<string>();
  private readonly urgent = new Set<string>();
  private readonly background = new Set<string>();
  /** A finding can rest on any file, so those that are shown are checked again after each change, last of all. */
  private readonly unconfirmed = new Set<string>();
  private readonly queues = [this.edited, this.urgent, this.background, this.unconfirmed];
  private rescan = false;
  /** What each file shows now; only those with findings. */
  private readonly published = new Map<string, readonly Diagnostic[]>();
  private typing: NodeJS.Timeout | undefined;
  private readonly typedIn = new Set<string>();
  private working: Promise<void> | undefined;

  constructor(private readonly session: Session) {}

  private get mode(): string {
    return this.session.workspace.settings.validate.run;
  }

  opened(path: string): void {
    this.urgent.add(path);
    this.start();
  }

  typed(path: string): void {
    if (this.mode !== 'onType') return;
    this.typedIn.add(path);
    clearTimeout(this.typing);
    this.typing = setTimeout(() => {
      this.typedIn.forEach((one) => this.changed(one));
      this.typedIn.clear();
    }, TYPING_PAUSE_MS);
  }

  changed(path: string): void {
    this.edited.add(path);
    this.start();
  }

  closed(path: string): void {
    if (this.inFolders(path)) this.changed(path);
    else this.drop(path);
  }

  everythingChanged(): void {
    this.rescan = true;
    this.start();
  }

  /** Checks one file now, whatever the settings say. */
  async check(path: string): Promise<Checked | undefined> {
    const { workspace } = this.session;
    await prepareFor(workspace.repositoryOf(path), path);
    const checked = await checkFile(workspace, path, { keys: workspace.keyring.ready });
    // A later edit has its own check coming.
    const current = this.session.open.get(path)?.getText();
    if (!checked || current === undefined || current === checked.document.text) this.publish(path, checked);
    return checked;
  }

  /** Checks every file now, whatever the settings say, and returns how many findings there are. */
  async checkEverything(): Promise<number> {
    await this.working;
    await this.queueEverything();
    await this.drain(true);
    return [...this.published.values()].reduce((sum, { length }) => sum + length, 0);
  }

  private start(): void {
    this.working ??= this.drain(false).finally(() => {
      this.working = undefined;
      if (this.rescan || this.queues.some(({ size }) => size > 0)) this.start();
    });
  }

  private async drain(asked: boolean): Promise<void> {
    await breathe();
    await this.session.configured;
    let progress: Promise<WorkDoneProgressServerReporter | undefined> | undefined;
    const show = (): void => void (progress ??= this.beginProgress());
    // Also by the clock, since one step may be the whole first build of the graph.
    const slow = setTimeout(show, PROGRESS_AFTER_MS);
    let done = 0;
    let shown = 0;
    for (let sliceStart = performance.now(); ;) {
      if (this.mode === 'off' && !asked) {
        this.switchOff();
        break;
      }
      try {
        if (!(await this.step())) break;
      } catch (error) {
        this.session.logBug(error);
      }
      done++;
      if (this.background.size >= PROGRESS_FROM_FILES) show();
      if (performance.now() - sliceStart < SLICE_MS) continue;
      const percent = Math.floor((100 * done) / (done + this.background.size));
      if (percent > shown) void progress?.then((reporter) => reporter?.report(percent));
      shown = percent;
      await breathe();
      sliceStart = performance.now();
    }
    clearTimeout(slow);
    void progress?.then((reporter) => reporter?.done());
  }

  private async beginProgress(): Promise<WorkDoneProgressServerReporter | undefined> {
    const reporter = await this.session.connection.window.createWorkDoneProgress().catch(() => undefined);
    reporter?.begin('Checking secrets', 0);
    return reporter;
  }

  /** Does the most pressing piece of work; false when there is none. */
  private async step(): Promise<boolean> {
    const urgent = take(this.urgent);
    const edited = urgent === undefined ? take(this.edited) : undefined;
    if (urgent !== undefined) {
      await this.check(urgent);
    } else if (edited !== undefined) {
      for (const one of this.session.workspace.repositoriesReading(edited)) await this.queueAffected(edited, one);
    } else if (this.rescan) {
      await this.queueEverything();
    } else {
      const path = take(this.background) ?? take(this.unconfirmed);
      if (path === undefined) return this.queueForNewPasswords();
      if (this.session.open.has(path) || this.isScanned(path)) await this.check(path);
      else this.drop(path);
    }
    return true;
  }

  /** A password that was just decrypted or changed may stand in clear in a file that has been checked already. */
  private queueForNewPasswords(): boolean {
    const { workspace } = this.session;
    for (const repository of new Set(workspace.folders.map((folder) => workspace.repositoryAt(folder)))) {
      if (!knownSecretsOf(repository).takeNews()) continue;
      for (const path of repository.candidates(repository.root)) if (this.inFolders(path)) this.background.add(path);
    }
    return this.background.size > 0;
  }

  private async queueAffected(path: string, repository: Repository): Promise<void> {
    await prepareFor(repository, path);
    await inSlices(repository.store.catchUp());
    const affected = new Set(affectedBy(repository, path));
    for (const file of affected) (this.session.open.has(file) ? this.urgent : this.background).add(file);
    for (const file of this.published.keys()) if (!affected.has(file)) this.unconfirmed.add(file);
  }

  /** Whether `check` on the open folders would look at it. */
  private isScanned(path: string): boolean {
    const { workspace } = this.session;
    const folders = workspace.folders.filter((folder) => isInside(folder, path));
    return folders.some((folder) => workspace.repositoryAt(folder).files.paths().has(path));
  }

  private async queueEverything(): Promise<void> {
    const { workspace, open } = this.session;
    this.rescan = false;
    for (const path of open.keys()) this.urgent.add(path);
    for (const path of this.published.keys()) this.unconfirmed.add(path);
    const folders = workspace.folders.filter((folder) => workspace.host.stat(folder));
    for (const folder of folders) await inSlices(workspace.repositoryAt(folder).store.list());
    for (const path of [...this.published.keys(), ...folders.flatMap((folder) => filesToCheck(workspace, folder))]) {
      if (this.inFolders(path)) this.background.add(path);
      else if (!open.has(path)) this.drop(path);
    }
  }

  private switchOff(): void {
    const stale = this.rescan ? [...this.published.keys()] : [...this.edited];
    for (const path of stale) if (this.published.has(path)) this.publish(path, undefined);
    this.rescan = false;
    for (const queue of this.queues) queue.clear();
  }

  private inFolders(path: string): boolean {
    return this.session.workspace.folders.some((folder) => isInside(folder, path));
  }

  /** For a file that is gone, or is no longer ours to check. */
  private drop(path: string): void {
    knownSecretsOf(this.session.workspace.repositoryOf(path)).forget(path);
    this.publish(path, undefined);
  }

  private publish(path: string, checked: Checked | undefined): void {
    const { session } = this;
    const open = session.open.get(path);
    const text = open ?? TextDocument.create('', '', 0, checked?.document.text ?? '');
    const diagnostics = (checked?.findings ?? []).slice(0, MAX_PER_FILE).map((one) => toDiagnostic(session, text, one));
    if (!open && isDeepStrictEqual(diagnostics, this.published.get(path) ?? [])) return;
    if (diagnostics.length > 0) this.published.set(path, diagnostics);
    else this.published.delete(path);
    void session.connection.sendDiagnostics({ uri: session.uriOf(path), version: open?.version, diagnostics });
  }
}

function take(queue: Set<string>): string | undefined {
  const [first] = queue;
  if (first !== undefined) queue.delete(first);
  return first;
}

export function toDiagnostic(session: Session, text: TextDocument, finding: Finding): Diagnostic {
  return {
    range: toRange(text, finding.span),
    severity: SEVERITIES[finding.severity],
    code: finding.rule,
    source: 'keyloupe',
    message: finding.message,
    relatedInformation: finding.related?.map(({ path, span, message }) => ({
      location: { uri: session.uriOf(path), range: session.rangeOf(path, span) },
      message,
    })),
  };
}
