import { DEFAULT_SETTINGS, type Settings } from '../protocol';

/** Settings from any client: what is missing or has the wrong form keeps its default. */
export function readSettings(given: unknown): Settings {
  const settings = merge(DEFAULT_SETTINGS, given) as Settings;
  // A misspelt wish to hide values must not show them.
  return ['show', 'off'].includes(settings.hover.values) ? settings : { ...settings, hover: { values: 'mask' } };
}

function merge(fallback: unknown, given: unknown): unknown {
  if (Array.isArray(fallback))
    return Array.isArray(given) ? given.filter((item) => typeof item === 'string') : fallback;
  if (typeof fallback !== 'object' || fallback === null)
    return typeof given === typeof fallback && given !== '' ? given : fallback;
  const fields = (given ?? {}) as Record<string, unknown>;
  return Object.fromEntries(Object.entries(fallback).map(([name, value]) => [name, merge(value, fields[name])]));
}
