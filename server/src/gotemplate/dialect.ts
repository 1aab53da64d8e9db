import type { SprigVersion } from './functions/define';
import { functionNames } from './functions/index';

/** What differs between releases of the program that runs the template. */
export interface Dialect {
  /** Any other function is a parse error. */
  readonly functions: ReadonlySet<string>;
  readonly sprig: SprigVersion;
  readonly rangeOverIntegers: boolean;
}

/** The dialect of a Sealed Secrets controller, such as `0.27.1` or `v0.30`. Without a version, of the newest. */
export function controllerDialect(version = ''): Dialect {
  const [, major = Infinity, minor = 0, patch = Infinity] = /^v?(\d+)\.(\d+)(?:\.(\d+))?/.exec(version) ?? [];
  const since = (wantedMinor: number, wantedPatch = 0): boolean =>
    Number(major) > 0 || Number(minor) > wantedMinor || (Number(minor) === wantedMinor && Number(patch) >= wantedPatch);
  const sprig = since(27, 2) ? '3.3' : since(27) ? '3.2' : 'none';
  const functions = new Set(functionNames(sprig));
  if (since(30)) ['env', 'expandenv', 'getHostByName'].forEach((name) => functions.delete(name));
  // 0.30 is the first that was built with Go 1.24.
  return { functions, sprig, rangeOverIntegers: since(30) };
}
