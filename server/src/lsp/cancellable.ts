import type { Connection } from 'vscode-languageserver';

/** Shows work as progress in the editor, whose Cancel button raises the signal. */
export async function cancellable<T>(
  connection: Connection,
  title: string,
  work: (signal: AbortSignal, report: (percent: number, detail: string) => void) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const progress = await connection.window.createWorkDoneProgress().catch(() => undefined);
  progress?.token.onCancellationRequested(() => stop.abort());
  progress?.begin(title, undefined, undefined, true);
  try {
    return await work(stop.signal, (percent, detail) => progress?.report(percent, detail));
  } finally {
    progress?.done();
  }
}
