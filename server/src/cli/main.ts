// The command line. Results go to standard output; messages, prompts and progress to standard error.
import { run } from './frame';
import { createProgram } from './program';

run(createProgram(process.argv[2]));
