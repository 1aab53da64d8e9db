import type { Previewer } from './model';

export const PREVIEWERS: readonly Previewer[] = [];
