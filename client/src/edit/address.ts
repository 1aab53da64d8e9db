// A view's URI says what it shows, so that one restored after a restart can be opened again.
import * as vscode from 'vscode';
import type { EditPart, OpenedPlaintext } from '../../../server/src/protocol';
import { fileName } from '../views';
import { SCHEME } from './memory-files';

export interface Source {
  /** The encrypted file. */
  readonly uri: string;
  readonly part: EditPart;
}

/** The folder picks the view's language. The name ends in no file type, so that other extensions' patterns pass it by. */
export function viewUri(uri: string, { part, language, name }: OpenedPlaintext): vscode.Uri {
  const title = part.value ? `${name} in ${fileName({ uri })}` : name;
  return vscode.Uri.from({
    scheme: SCHEME,
    path: `/keyloupe-${language}/${title.replace(/[/\\]/g, '_')} (${part.decoded ? 'edit decoded' : 'edit'})`,
    query: JSON.stringify({ uri, part } satisfies Source),
  });
}

export function sourceOf(view: vscode.Uri): Source {
  return JSON.parse(view.query) as Source;
}

export function languageOf(view: vscode.Uri): string {
  return view.path.split('/')[1] ?? '';
}

export function titleOf(view: vscode.Uri): string {
  // A name comes from the repository, and a notification would make a link of [text](command:…).
  return (view.path.split('/')[2] ?? '').replace(/ \([^(]*$/, '').replaceAll('](', '] (');
}

export function tabsOf(view: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === view.toString());
}

export function documentOf(uri: vscode.Uri | string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
