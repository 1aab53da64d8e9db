import * as vscode from 'vscode';
import type { CommandTarget, Place } from '../../../server/src/protocol';

export function targetAt({ file, line, column }: Place): CommandTarget {
  const start = { line: line - 1, character: column - 1 };
  return { uri: file, ranges: [{ start, end: start }] };
}

/** The arguments of `vscode.open`. */
export function opening({ file, line, column }: Place): [vscode.Uri, vscode.TextDocumentShowOptions] {
  return [vscode.Uri.parse(file), { selection: new vscode.Range(line - 1, column - 1, line - 1, column - 1) }];
}
