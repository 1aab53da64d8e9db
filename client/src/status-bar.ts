import * as vscode from 'vscode';
import type { KeyStatus } from '../../server/src/protocol';
import type { Server } from './server';
import { valuesAreShown } from './values';

type Look = readonly [text: string, tooltip: string, command: string];

function lookOf({ state, keys, locked, external, unlocked }: KeyStatus): Look {
  const others = Object.entries({ unlocked, locked, external }).flatMap(([kind, n]) => (n ? `${n} ${kind}` : []));
  const count = keys > 0 ? [`${keys} key${keys === 1 ? '' : 's'}`, ...others].join(', ') : `Keys: ${others.join(', ')}`;
  switch (state) {
    case 'restricted':
      return ['$(shield) No keys', 'Keyloupe uses no private key in Restricted Mode', 'workbench.trust.manage'];
    case 'locked':
      return ['$(lock) Keys locked', 'Keyloupe: click to unlock your keys', 'keyloupe.unlock'];
    case 'none':
      if (others.length > 0) return [`$(lock) ${count}`, 'Keyloupe: click to unlock this file', 'keyloupe.unlock'];
      return ['$(key) No keys', 'Keyloupe: click to see where keys were looked for', 'keyloupe.showKeys'];
    case 'ready':
      return valuesAreShown()
        ? [`$(eye) ${count}`, 'Keyloupe: click to hide decrypted values', 'keyloupe.toggleValues']
        : [
            `$(eye-closed) ${count}, values hidden`,
            'Keyloupe: click to show decrypted values',
            'keyloupe.toggleValues',
          ];
  }
}

export function showKeyStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('keyloupe.keys', vscode.StatusBarAlignment.Right);
  item.name = 'Keyloupe keys';
  let last: KeyStatus | undefined;
  const update = (status = last): void => {
    last = status;
    if (!status) return;
    [item.text, item.tooltip, item.command] = lookOf(status);
    item.show();
  };
  return vscode.Disposable.from(
    item,
    server.onKeyStatus(update),
    vscode.workspace.onDidChangeConfiguration(() => update()),
  );
}
