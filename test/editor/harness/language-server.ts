// The language server of this test's editor, found among the children of its extension host.
import { readFileSync } from 'node:fs';
import type { Evaluate } from './driver';
import { waitFor } from './wait';

function serversUnder(host: number) {
  const children = readFileSync(`/proc/${host}/task/${host}/children`, 'utf8').split(' ').filter(Boolean);
  return children.filter((id) => /keyloupe.*dist\/server\.js/.test(readFileSync(`/proc/${id}/cmdline`, 'utf8')));
}

/** Kills it, and waits for the next one. The search runs here, since it would hold the extension host up. */
export async function crashServer(evaluate: Evaluate) {
  const host = await evaluate(() => process.pid);
  const [old] = await waitFor(
    'one server',
    () => serversUnder(host),
    ({ length }) => length === 1,
  );
  process.kill(Number(old), 'SIGKILL');
  await waitFor('a new server', () => serversUnder(host).some((id) => id !== old));
}
