// The command line. Results go to standard output; messages, prompts and progress to standard error.
import { CommanderError } from 'commander';
import { describeBug, UserError } from '../user-error';
import { EXIT, say } from './output';
import { createProgram } from './program';

createProgram(process.argv[2])
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.failed;
    if (error instanceof UserError) say(`keyloupe: ${error.message}\n${error.hint}`);
    else if (!(error instanceof CommanderError))
      say(`keyloupe: failed with ${describeBug(error)}. Please report this bug.`);
  });
