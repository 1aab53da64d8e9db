// History to review and merge: `main` and the branch `new-token` each change another value of one SOPS file.
import { execFileSync } from 'node:child_process';

const FILE = 'review/webhook.sops.yaml';
const IDENTITY = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
  [`GIT_${role}_NAME`, 'demo'],
  [`GIT_${role}_EMAIL`, 'demo@example.org'],
]);

export function create({ repository, cli, encrypt }) {
  // None of the user's hooks, signing keys or filters take part.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(IDENTITY) };
  const git = (...args) => execFileSync('git', ['--git-dir=.git', ...args], { cwd: repository, env, stdio: 'pipe' });
  const change = (key, value) => {
    cli(['set', FILE, key], value);
    git('commit', '--no-verify', '--message', `Change the webhook's ${key}`, FILE);
  };
  const values = 'stringData:\n  address: https://chat.example.org/old\n  token: amber-willow-1\n';
  encrypt(FILE, `apiVersion: v1\nkind: Secret\nmetadata:\n  name: webhook\n  namespace: flux-system\n${values}`);
  try {
    git('add', '--all');
  } catch {
    // Without git the demo has no history.
    return;
  }
  git('commit', '--no-verify', '--message', 'Set up the demo');
  git('checkout', '-b', 'new-token');
  change('token', 'amber-willow-2');
  git('checkout', 'main');
  change('address', 'https://chat.example.org/new');
}

export async function tour(server, show) {
  const read = (argument) =>
    server.connection.sendRequest('keyloupe/readPlaintext', { view: 'revision', uri: server.uriOf(FILE), argument });
  const branch = await read('new-token').catch((error) => {
    if (error.data?.code !== 'no-git') throw error;
  });
  if (!branch) return;
  const [theirs, ours] = [branch, await read()].map(({ text }) => text.split('\n'));
  const changed = ours.flatMap((line, at) => (line === theirs[at] ? [] : [`-${theirs[at]}`, `+${line}`]));
  show(`Show Changes on ${FILE} against the branch new-token; merge that to try Resolve Conflict`, changed.join('\n'));
}
