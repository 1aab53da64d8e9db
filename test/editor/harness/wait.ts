import { setTimeout as pause } from 'node:timers/promises';

/** Only a guard against hangs, sized for a machine that is busy with much else. */
export const patience = Number(process.env.KEYLOUPE_EDITOR_TIMEOUT ?? 120_000);

export type Pattern = string | RegExp;

export function matches(text: string, pattern: Pattern = '') {
  return typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) >= 0;
}

/** Reads until the result is accepted, and returns it. A read that throws counts as "not yet". */
export async function waitFor<T>(
  what: string,
  read: () => T | Promise<T>,
  accept: (value: T) => unknown = Boolean,
  timeout = patience,
): Promise<T> {
  const deadline = Date.now() + timeout;
  for (;;) {
    let last: string;
    try {
      const value = await read();
      if (accept(value)) return value;
      last = JSON.stringify(value);
    } catch (error) {
      last = String(error);
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}. Last seen: ${last}`);
    await pause(100);
  }
}
