/** A command and all those below it. */
export function allCommands(command) {
  return [command, ...command.commands.flatMap(allCommands)];
}
