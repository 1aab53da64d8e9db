// The entry for the two commands that scripts call in loops. Its bundle is half the size, and starts sooner.
import { decrypt } from './commands/decrypt';
import { get } from './commands/get';
import { programOf, run } from './frame';

run(programOf([decrypt, get]));
