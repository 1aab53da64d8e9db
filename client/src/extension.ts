// The VS Code side: commands, prompts, views and key storage. All YAML and all cryptography are in the server.
import type * as vscode from 'vscode';
import { changeCommands } from './changes';
import { accessCommands } from './access';
import { registerCommands } from './commands';
import { editCommands } from './edit';
import { keyCommands } from './key-storage';
import { trackActiveFile } from './menus';
import { paasCommands } from './paas';
import { answerPrompts } from './prompts';
import { showReports } from './reports';
import { Server } from './server';
import { showKeyStatus } from './status-bar';
import { valueCommands } from './values';
import { Views } from './views';

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context);
  const views = new Views(server);
  context.subscriptions.push(views, showKeyStatus(server), showReports(server), trackActiveFile());
  answerPrompts(server);
  registerCommands(context, server, {
    ...valueCommands(server, views),
    ...changeCommands(server, views),
    ...accessCommands(context, server),
    ...editCommands(context, server),
    ...paasCommands(server),
    ...keyCommands(context, server, views),
  });
  await server.start();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
