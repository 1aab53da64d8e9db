import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Commands } from './commands';
import type { Server } from './server';

export function paasCommands(server: Server): Commands {
  return {
    /** Passes on the path alone: the server reads the key. */
    async addSshKey(target) {
      const [file] =
        (await vscode.window.showOpenDialog({
          title: 'SSH private key to encrypt',
          openLabel: 'Encrypt',
          defaultUri: await sshFolder(),
        })) ?? [];
      return file && server.run('encryptKeyFile', { ...target, argument: file.fsPath });
    },
  };
}

async function sshFolder(): Promise<vscode.Uri> {
  const home = vscode.Uri.file(homedir());
  const folder = vscode.Uri.joinPath(home, '.ssh');
  return vscode.workspace.fs.stat(folder).then(
    () => folder,
    () => home,
  );
}
