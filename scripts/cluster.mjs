// A real Kubernetes control plane on loopback, for tests and generators: etcd and the API server, with no nodes.
import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request as httpsRequest } from 'node:https';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { findTool } from './tools.mjs';

/** What `describeWith` should ask for. */
export const clusterPrograms = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];

const LOOPBACK = '127.0.0.1';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const PATIENCE_MS = 240_000;

/**
 * Starts a cluster and gives `{ server, kubeconfig, request, stop }`. With `aggregation`, the controller that fills
 * in aggregated ClusterRoles runs too. `request(method, path, body, headers)` acts as an administrator and gives
 * `{ status, body }`; a body that is a string is sent as YAML. The cluster also ends when this process does.
 */
export async function startCluster({ aggregation = false } = {}) {
  const { folder, launch, assertRunning, stop } = supervise();
  try {
    const [clientPort, peerPort, apiPort] = await freePorts(3);
    const [etcd, peer] = [clientPort, peerPort].map((port) => `http://${LOOPBACK}:${port}`);
    const server = `https://${LOOPBACK}:${apiPort}`;
    const certificate = join(folder, 'certs', 'apiserver.crt');
    const kubeconfig = join(folder, 'kubeconfig');
    const token = randomBytes(16).toString('hex');
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    writeFileSync(join(folder, 'tokens.csv'), `${token},admin,1,system:masters\n`);
    writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(server, certificate, token)));

    launch('etcd', {
      'data-dir': 'etcd',
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    });
    launch('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': LOOPBACK,
      'advertise-address': LOOPBACK,
      'secure-port': apiPort,
      'endpoint-reconciler-type': 'none',
      'cert-dir': 'certs',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-cluster-ip-range': '10.0.0.0/24',
      'service-account-issuer': 'https://test.invalid',
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      // No controller makes the default service accounts that this plugin would demand of every Pod.
      'disable-admission-plugins': 'ServiceAccount',
    });
    const request = client(server, certificate, token);
    const answers = (path, accepts) => async () => {
      assertRunning();
      return request('GET', path).then(accepts, () => false);
    };
    const found = ({ status }) => status === 200;
    await waitUntil('the API server is ready', answers('/readyz', found));
    await waitUntil('the default namespace exists', answers('/api/v1/namespaces/default', found));

    if (aggregation) {
      launch('kube-controller-manager', {
        kubeconfig,
        'leader-elect': false,
        'secure-port': 0,
        controllers: 'clusterrole-aggregation-controller',
        'kube-api-qps': 1000,
        'kube-api-burst': 1000,
      });
      // Only `view` names this resource, so it is in `admin` once aggregation has come all the way.
      const filled = ({ body }) => body.rules?.some((rule) => rule.resources?.includes('namespaces'));
      const admin = '/apis/rbac.authorization.k8s.io/v1/clusterroles/admin';
      await waitUntil('the default roles are aggregated', answers(admin, filled));
    }
    return { server, kubeconfig, request, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Asks again and again until `check` gives something truthy. */
export async function waitUntil(description, check) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${description}.`);
    await sleep(200);
  }
}

/** A temporary folder and the programs that run in it, which go together. */
function supervise() {
  const folder = mkdtempSync(join(tmpdir(), 'keyloupe-cluster-'));
  const children = [];
  let failure;

  function launch(program, flags) {
    const path = findTool(program);
    if (!path) throw new Error(`${program} is not installed.`);
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const child = spawn(path, args, { cwd: folder, env: { HOME: folder }, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
    child.on('error', (error) => (failure ??= error));
    const closed = new Promise((resolve) => child.on('close', resolve));
    closed.then(() => (failure ??= new Error(`${program} ended:\n${log}`)));
    children.push({ child, closed });
  }

  function assertRunning() {
    if (failure) throw failure;
  }

  // The data is thrown away, and a graceful end of the API server can take a minute.
  function destroy() {
    process.off('exit', destroy);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    for (const { child } of children) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }

  function onSignal(signal) {
    destroy();
    process.kill(process.pid, signal);
  }

  async function stop() {
    for (const { child } of children) child.kill('SIGKILL');
    await Promise.all(children.map(({ closed }) => closed));
    destroy();
  }

  process.on('exit', destroy);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return { folder, launch, assertRunning, stop };
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function kubeconfigFor(server, certificate, token) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority': certificate } }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
    'current-context': 'test',
  };
}

function client(server, certificate, token) {
  const agent = new Agent({ keepAlive: true, maxSockets: 8 });
  return async function request(method, path, body, headers = {}) {
    const isYaml = typeof body === 'string';
    const outgoing = httpsRequest(server + path, {
      method,
      agent,
      // The API server writes its certificate while it starts.
      ca: readFileSync(certificate),
      headers: {
        authorization: `Bearer ${token}`,
        accept: 'application/json',
        'content-type': isYaml ? 'application/yaml' : 'application/json',
        ...headers,
      },
    });
    outgoing.end(isYaml ? body : JSON.stringify(body));
    const [response] = await once(outgoing, 'response');
    const answer = await text(response);
    // The OpenAPI documents are JSON that is served as plain text.
    return { status: response.statusCode, body: answer.startsWith('{') ? JSON.parse(answer) : answer };
  };
}
