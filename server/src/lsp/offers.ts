import type { Command } from 'vscode-languageserver';
import { type CommandTarget, SERVER_COMMAND_PREFIX } from '../protocol';
import { ACTIONS, type Offer } from '../service';
import { REKEY_COMMANDS } from './rekey';
import type { Session } from './session';

/** Our own client has a command for every offer. Other editors get only those that the server can run by itself. */
export function toCommand(session: Session, path: string, { title, command, span, argument }: Offer): Command[] {
  if (command === '') return [{ title, command }];
  const target: CommandTarget = { uri: session.uriOf(path), ranges: [session.rangeOf(path, span)], argument };
  if (Object.hasOwn(ACTIONS, command) || Object.hasOwn(REKEY_COMMANDS, command))
    return [{ title, command: SERVER_COMMAND_PREFIX + command, arguments: [target] }];
  return session.ownClient ? [{ title, command: `keyloupe.${command}`, arguments: [target] }] : [];
}
