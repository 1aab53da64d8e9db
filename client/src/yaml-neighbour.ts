// Red Hat's YAML extension reports syntax errors too. Ours steps back while theirs is on show for the same line.
import * as vscode from 'vscode';

type Publish = (uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => void;

/** The source of its syntax errors. Its schema findings have another. */
const NEIGHBOUR = 'YAML';

/** A `handleDiagnostics` middleware. It goes by what is shown, since the neighbour may be off or skip a file. */
export function withoutRepeatedSyntaxErrors(subscriptions: vscode.Disposable[]) {
  const broken = new Map<string, () => void>();
  subscriptions.push(
    vscode.languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => broken.get(uri.toString())?.())),
  );
  return (uri: vscode.Uri, diagnostics: vscode.Diagnostic[], publish: Publish): void => {
    broken.delete(uri.toString());
    const unreadable = diagnostics.find(({ code }) => code === 'file-unreadable');
    if (!unreadable) return publish(uri, diagnostics);
    let hidden: boolean | undefined;
    const refresh = (): void => {
      const repeated = vscode.languages.getDiagnostics(uri).some((other) => repeats(unreadable, other));
      // Publishing is itself a change of diagnostics.
      if (repeated === hidden) return;
      hidden = repeated;
      publish(uri, hidden ? diagnostics.filter((one) => one !== unreadable) : diagnostics);
    };
    broken.set(uri.toString(), refresh);
    refresh();
  };
}

function repeats({ range }: vscode.Diagnostic, other: vscode.Diagnostic): boolean {
  const sharesLine = other.range.start.line <= range.end.line && range.start.line <= other.range.end.line;
  return other.source === NEIGHBOUR && other.severity === vscode.DiagnosticSeverity.Error && sharesLine;
}
