import { printableLine } from './output';

const QUIET_MS = 1000;
const REDRAW_MS = 100;

interface Progress {
  step(done: number, total: number): void;
  end(): void;
}

/** One line on a terminal, shown once a job has run for a while. Logs and pipes get nothing. */
export function startProgress(label: string): Progress {
  let next = performance.now() + QUIET_MS;
  let drawn = false;
  return {
    step(done, total) {
      if (performance.now() < next || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
      next = performance.now() + REDRAW_MS;
      drawn = true;
      process.stderr.write(`\r${printableLine(label)} ${done}/${total}\x1b[K`);
    },
    end() {
      if (drawn) process.stderr.write('\r\x1b[K');
    },
  };
}
