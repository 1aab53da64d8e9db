import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const STREAMS = JSON.stringify(fileURLToPath(new URL('memory-streams.mjs', import.meta.url)));

/** An esbuild plugin that gives age-encryption, and nothing else, the classes of memory-streams.mjs. */
export const ageStreams = {
  name: 'age-streams',
  setup(build) {
    build.onLoad({ filter: /node_modules[\\/]age-encryption[\\/]dist[\\/]\w+\.js$/ }, ({ path }) => ({
      contents: `import { ReadableStream, Response, TransformStream } from ${STREAMS};\n${readFileSync(path, 'utf8')}`,
    }));
  },
};
