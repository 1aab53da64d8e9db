// The `target` of a patch.
import { compileGoRegexp } from '../../go-regexp';
import { textAt } from '../../document';
import type { BuiltObject } from '../model';
import { effectiveNamespace } from '../object';
import { settingAt, type Value } from '../../kubernetes';

type Test<T> = (subject: T) => boolean;

/** Undefined when the target is malformed or holds a variable, so that what it selects is not known. */
export function compileTarget(target: Value): Test<BuiltObject> | undefined {
  const text = (field: string): string => settingAt(target, field)?.value ?? '';
  const [group, version, kind, name, namespace] = ['group', 'version', 'kind', 'name', 'namespace'].map((field) =>
    compilePattern(text(field)),
  );
  const labels = compileSelector(text('labelSelector'), 'labels');
  const annotations = compileSelector(text('annotationSelector'), 'annotations');
  if (!group || !version || !kind || !name || !namespace || !labels || !annotations) return undefined;
  return (object) => {
    const original = object.formerly[0] ?? object;
    return (
      kind(object.kind) &&
      (name(object.name) || name(original.name)) &&
      group(object.group) &&
      version(object.version) &&
      (namespace(effectiveNamespace(object)) || namespace(effectiveNamespace(original))) &&
      labels(object.value) &&
      annotations(object.value)
    );
  };
}

export function compilePattern(pattern: string): Test<string> | undefined {
  if (pattern === '') return () => true;
  if (/(?<!\\)\$\{/.test(pattern)) return undefined;
  // Nearly every pattern is a plain name, which is cheaper to compare than to compile.
  if (/^[\w-]+(\.[\w-]+)*$/.test(pattern)) {
    return (text) => text.length === pattern.length && [...pattern].every((one, at) => one === '.' || one === text[at]);
  }
  return compileGoRegexp(`^(?:${pattern})$`);
}

function compileSelector(selector: string, field: string): Test<Value> | undefined {
  const tests: Test<Value>[] = [];
  for (const requirement of selector.match(/(?:[^,(]|\([^()]*\)?)+/g) ?? []) {
    const match = /^(!?) *([\w./-]+)(?: *(==?|!=) *([\w.-]*)| +(in|notin) *\(([\w., -]*)\))?$/.exec(requirement.trim());
    if (!match) return undefined;
    const [, not, key = '', comparison, single, membership, list] = match;
    const allowed = (single ?? list)?.split(',').map((one) => one.trim());
    const negated = not === '!' || comparison === '!=' || membership === 'notin';
    tests.push((value) => {
      const actual = textAt(value, 'metadata', field, key);
      return (actual !== undefined && (allowed?.includes(actual) ?? true)) !== negated;
    });
  }
  return (value) => tests.every((test) => test(value));
}
