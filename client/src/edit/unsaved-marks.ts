// A view's tab never stays dirty, so its unsaved edits are marked here: on the tab, above the text, in the status bar.
import * as vscode from 'vscode';
import { titleOf } from './address';
import { SCHEME } from './memory-files';

export interface Marked {
  isOpen(view: vscode.Uri): boolean;
  unsaved(): vscode.Uri[];
  readonly onDidChange: vscode.Event<void>;
}

export function markUnsaved(views: Marked): vscode.Disposable {
  const isUnsaved = (view: vscode.Uri): boolean => views.unsaved().some((one) => one.toString() === view.toString());
  const changed = new vscode.EventEmitter<undefined>();
  const item = vscode.window.createStatusBarItem('keyloupe.unsaved', vscode.StatusBarAlignment.Right);
  item.name = 'Keyloupe unsaved edits';
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const update = (): void => {
    const [first, ...others] = views.unsaved();
    changed.fire(undefined);
    if (!first) return item.hide();
    item.text = `$(edit) Unsaved: ${titleOf(first)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
    item.tooltip = 'Keyloupe: these edits are not in the encrypted file yet';
    item.command = { title: 'Show', command: 'keyloupe.editDecrypted', arguments: [first] };
    item.show();
  };
  const lensesOf = ({ uri }: vscode.TextDocument): vscode.CodeLens[] => {
    const lens = (title: string, command = ''): vscode.CodeLens =>
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command, arguments: [uri] });
    if (!views.isOpen(uri)) return [lens('Edit decrypted', 'keyloupe.editDecrypted')];
    if (!isUnsaved(uri)) return [lens('Decrypted in memory. Saving encrypts it into the file.')];
    return [lens('Encrypt and save', 'keyloupe.saveEdits'), lens('Discard edits and close', 'keyloupe.discardEdits')];
  };

  update();
  return vscode.Disposable.from(
    item,
    changed,
    views.onDidChange(update),
    vscode.languages.registerCodeLensProvider(
      { scheme: SCHEME },
      { onDidChangeCodeLenses: views.onDidChange, provideCodeLenses: lensesOf },
    ),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) =>
        uri.scheme === SCHEME && isUnsaved(uri)
          ? new vscode.FileDecoration('●', 'Not saved yet', new vscode.ThemeColor('list.warningForeground'))
          : undefined,
    }),
  );
}
