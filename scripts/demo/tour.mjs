// Prints what the real language server says about the demo. It changes no file.
import { dirname, relative } from 'node:path';
import { startServer } from '../lsp-client.mjs';
import { demoEnvironment, demoParts } from './create.mjs';

const WIDTH = 110;
const SEVERITIES = ['', 'error', 'warning', 'information'];

export async function printTour({ repository, keyFiles }, print = console.log) {
  const capabilities = { textDocument: { hover: { contentFormat: ['plaintext'] } } };
  const server = await startServer(repository, { env: demoEnvironment(dirname(repository), keyFiles), capabilities });
  const show = (title, text) => {
    if (!text) throw new Error(`The server had no answer for: ${title}`);
    const lines = text
      .split('\n')
      .filter(Boolean)
      .map((line) => line.replace(/ENC\[.*/, (value) => `${value.slice(0, 44)}…]`));
    print(
      `\n${title}:\n${lines
        .flatMap(wrap)
        .map((line) => `    ${line}`)
        .join('\n')}`,
    );
  };
  try {
    await server.run('validateWorkspace');
    const problems = server.allDiagnostics().map(({ path, range, severity, code, message }) => {
      return `${relative(repository, path)}:${range.start.line + 1} ${SEVERITIES[severity]} ${code}\n  ${message}`;
    });
    for (const part of await demoParts()) await part.tour?.(server, show);
    show('The Problems panel', problems.join('\n'));
  } finally {
    await server.stop();
  }
}

function wrap(line) {
  const cut = line.length > WIDTH ? line.lastIndexOf(' ', WIDTH) : -1;
  return cut > 8 ? [line.slice(0, cut), ...wrap(`  ${line.slice(cut + 1)}`)] : [line];
}
