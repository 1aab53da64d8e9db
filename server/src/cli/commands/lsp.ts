import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { withExamples } from '../options';

export function lsp(program: Command): void {
  const command = program
    .command('lsp')
    .description('run the language server, for any editor')
    .requiredOption('--stdio', 'speak LSP on standard input and output')
    .option('--clientProcessId <pid>', 'exit when that process does')
    // The server is a bundle of its own, which keeps the LSP library out of every other command's start-up.
    .action(() => void createRequire(__filename)('./server.js'));
  withExamples(command, 'keyloupe lsp --stdio');
}
