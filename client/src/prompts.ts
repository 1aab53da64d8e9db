import * as vscode from 'vscode';
import { ASK_CHOICE, ASK_SECRET, ASK_TEXT, type AskParams } from '../../server/src/protocol';
import type { Server } from './server';

const MAX_BUTTONS = 3;

export function answerPrompts({ client }: Server): void {
  client.onRequest(ASK_SECRET, async ({ message }: AskParams) => (await askSecret(message)) ?? null);
  client.onRequest(ASK_TEXT, async ({ message, suggestion }: AskParams) => {
    return (await vscode.window.showInputBox({ title: message, value: suggestion, ignoreFocusOut: true })) ?? null;
  });
  client.onRequest(
    ASK_CHOICE,
    async ({ message, choices = [] }: AskParams) => (await askChoice(message, choices)) ?? null,
  );
}

function askChoice(message: string, choices: readonly string[]): Thenable<string | undefined> {
  if (choices.length > MAX_BUTTONS)
    return vscode.window.showQuickPick(choices, { title: message, ignoreFocusOut: true });
  const [headline = '', ...rest] = message.split('\n');
  return vscode.window.showWarningMessage(headline, { modal: true, detail: rest.join('\n') || undefined }, ...choices);
}

/** A password box, whose text reaches no file. It holds one line, so a button takes longer text from a file. */
export async function askSecret(title: string): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  Object.assign(box, {
    title,
    password: true,
    ignoreFocusOut: true,
    prompt: 'For several lines, use the button to read a file.',
  });
  box.buttons = [{ iconPath: new vscode.ThemeIcon('go-to-file'), tooltip: 'Read it from a file' }];
  const answer = await new Promise<string | typeof readPickedFile | undefined>((resolve) => {
    box.onDidAccept(() => resolve(box.value));
    box.onDidTriggerButton(() => resolve(readPickedFile));
    box.onDidHide(() => resolve(undefined));
    box.show();
  });
  box.dispose();
  return typeof answer === 'function' ? answer(title) : answer;
}

async function readPickedFile(title: string): Promise<string | undefined> {
  const [uri] = (await vscode.window.showOpenDialog({ title, openLabel: 'Read' })) ?? [];
  if (!uri) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await vscode.workspace.fs.readFile(uri));
  } catch {
    void vscode.window.showErrorMessage(
      'That file cannot be read as text. For binary data, use `keyloupe set FILE KEY < DATA`.',
    );
    return undefined;
  }
}
