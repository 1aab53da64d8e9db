import * as vscode from 'vscode';
import type { FailureData } from '../../server/src/protocol';

/** For each kind of failure, buttons for the next step and the commands behind them. */
const NEXT_STEPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'no-key': { 'Import Key': 'keyloupe.importKey', 'Show Keys': 'keyloupe.showKeys' },
  'no-recipients': { 'Set Up Repository': 'keyloupe.init' },
  untrusted: { 'Manage Trust': 'workbench.trust.manage' },
  'bad-config': { 'Show Problems': 'workbench.actions.view.problems' },
  unreadable: { 'Show Problems': 'workbench.actions.view.problems' },
};

export interface Failure extends FailureData {
  readonly message: string;
}

/** The failure behind an error response from the server. */
export function failureOf(error: unknown): Failure {
  const { message, data } = error as { message?: string; data?: FailureData };
  return { code: data?.code ?? 'bug', message: message ?? 'Keyloupe failed.' };
}

export function showFailure({ code, message }: Failure): void {
  if (code === 'cancelled') return;
  const steps = NEXT_STEPS[code] ?? {};
  void vscode.window.showErrorMessage(message, ...Object.keys(steps)).then((picked) => {
    const command = picked && steps[picked];
    return command && vscode.commands.executeCommand(command);
  });
}
