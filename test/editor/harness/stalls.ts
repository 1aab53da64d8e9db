// Tells a backup that a stalled editor made, which the manual lists as a limit, from one that is our fault.
import { setTimeout as pause } from 'node:timers/promises';
import type { Evaluate } from './driver';
import { waitFor } from './wait';

// VS Code backs a view up when it is not saved within two seconds, and saving takes several round trips.
const SLOW_TRIP_MS = 400;
const BACKUP_DELAY_MS = 2000;

const roundTrip = (evaluate: Evaluate) =>
  evaluate(({ commands }) => commands.executeCommand('setContext', 'keyloupeTests.alive', true));

/** A new window is slow while its extensions start. Waits until it has answered briskly for a while. */
export async function calmDown(evaluate: Evaluate) {
  let briskSince = Date.now();
  await waitFor('the editor to calm down', async () => {
    const start = Date.now();
    await roundTrip(evaluate);
    if (Date.now() - start >= SLOW_TRIP_MS / 2) briskSince = Date.now();
    return Date.now() - briskSince >= BACKUP_DELAY_MS;
  });
}

/** Keeps timing a round trip between the window and the extension host. */
export function watchStalls(evaluate: Evaluate) {
  const trips: { start: number; end?: number }[] = [];
  let stopped = false;
  void (async () => {
    while (!stopped) {
      const trip = trips[trips.push({ start: Date.now() }) - 1];
      await roundTrip(evaluate).catch(() => undefined);
      trip.end = Date.now();
      await pause(100);
    }
  })();
  return {
    stop: () => void (stopped = true),
    /** The longest round trip just before `time`, in ms, if it was slow. */
    before(time: number) {
      const near = trips.filter(({ start, end = Date.now() }) => start <= time && end >= time - BACKUP_DELAY_MS);
      const longest = Math.max(...near.map(({ start, end = Date.now() }) => end - start));
      return longest >= SLOW_TRIP_MS ? longest : undefined;
    },
  };
}
