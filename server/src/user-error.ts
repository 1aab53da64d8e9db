/** An expected failure: why nothing was changed, and what to do next. Neither text may quote a secret. */
export class UserError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint: string,
  ) {
    super(message);
    this.name = 'UserError';
  }
}

/** The user said no, or dismissed a prompt. The editor stays quiet about it. */
export function cancelled(): UserError {
  return new UserError('cancelled', 'Cancelled.', 'Nothing was changed.');
}

/** Describes a bug by its type and place alone: a library's message may quote the text that it choked on. */
export function describeBug(error: unknown): string {
  if (!(error instanceof Error)) return 'an unknown error';
  const header = String(error);
  const frames = error.stack?.startsWith(header) ? error.stack.slice(header.length) : '';
  return `${error.name} ${frames.split('\n', 2)[1]?.trim() ?? ''}`.trim();
}

/** The result, or undefined where that is an expected failure. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
