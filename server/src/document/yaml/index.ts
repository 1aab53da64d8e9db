// YAML to our tree. A quick scanner reads ordinary YAML; the `yaml` package reads the rest, and words the errors.
import { endsLinesWithCr } from '../lines';
import type { Syntax } from '../model';
import { parseWithLibrary } from './library';
import { scanYaml } from './scanner';

export function parseYaml(source: string): Syntax {
  const text = endsLinesWithCr(source) ? source.replaceAll('\r', '\n') : source;
  let unusualAt = 0;
  return scanYaml(text, (offset) => (unusualAt = offset)) ?? parseWithLibrary(text, unusualAt);
}
