// The files behind the editable views. They exist in memory only.
import * as vscode from 'vscode';

export const SCHEME = 'keyloupe-edit';
const CLOSED = Buffer.from('This view is closed. Run "Keyloupe: Edit Decrypted" here to open it again.\n');

/**
 * VS Code copies a document to disk once it has been dirty for a second. The views' languages therefore save
 * automatically, into this store, whose writes neither wait nor fail. Encrypting is a separate step.
 */
export class MemoryFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly files = new Map<string, { bytes: Uint8Array | undefined; mtime: number }>();

  /** Replaces a view's content; with no text, leaves a read-only notice. The document must not be dirty. */
  load(uri: vscode.Uri, text: string | undefined): void {
    this.store(uri, text === undefined ? undefined : Buffer.from(text));
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { bytes, mtime = 1 } = this.files.get(uri.toString()) ?? {};
    const permissions = bytes ? undefined : vscode.FilePermission.Readonly;
    return { type: vscode.FileType.File, ctime: 1, mtime, size: (bytes ?? CLOSED).length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.files.get(uri.toString())?.bytes ?? CLOSED;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    if (this.files.get(uri.toString())?.bytes) this.store(uri, bytes);
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private store(uri: vscode.Uri, bytes: Uint8Array | undefined): void {
    const mtime = Math.max(Date.now(), this.stat(uri).mtime + 1);
    this.files.set(uri.toString(), { bytes, mtime });
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
