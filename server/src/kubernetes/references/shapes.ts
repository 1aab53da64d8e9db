// What a reference looks like where no schema is known: in Helm values, and in kinds that the table lacks.
import { type Path, textAt } from '../../document';
import { fieldsAt, type Scalar, settingAt, type Value, valueAt } from '../value';
import type { Purpose, Reference } from './model';
import { TLS_PAIR } from './table';

export interface Shaped extends Pick<
  Reference,
  'name' | 'path' | 'holder' | 'key' | 'isKeyGuessed' | 'purpose' | 'needs' | 'evidence'
> {
  /** It lies under `enabled: false`. */
  readonly isOff: boolean;
}

const HOLDS_NAME = /secret(Key)?(Ref(erence)?|Selector)s?$|^(image)?PullSecrets?$|^certificateRefs$/i;
const MAY_HOLD_NAME = /secrets?$/i;
const IS_NAME = /secretName$|^existing\w*Secret$|existingSecret$|^envFromSecret$|^credentialName$/i;
const MAY_BE_NAME = /^name$|secret|^credentialName$/i;

/** This visits all of every chart's values, so it keeps one path and one list. */
export function shapedReferences(root: Value | undefined, start: Path): Shaped[] {
  const [found, path]: [Shaped[], Path[number][]] = [[], [...start]];
  const visit = (holder: Value, step: string | number, child: Value, isOff: boolean): void => {
    if (child.kind !== 'scalar') {
      path.push(step);
      walk(child, isOff);
      path.pop();
    } else if (typeof step === 'number' || MAY_BE_NAME.test(step)) {
      const evidence = evidenceFor(holder, String(path.findLast((one) => typeof one === 'string')), step);
      if (!evidence) return;
      const [key] = keyFields(step).flatMap((name) => scalarIn(holder, name) ?? []);
      const purpose = purposeOf(path, step);
      const needs = purpose === 'tls' ? [TLS_PAIR] : undefined;
      const reference = { name: child, path: [...path, step], holder, purpose, needs, evidence, isOff };
      const others = /^existing/.test(String(step)) ? keysBeside(holder).filter((other) => other !== key) : [];
      found.push({ key, ...reference }, ...others.map((other) => ({ key: other, isKeyGuessed: true, ...reference })));
    }
  };
  const walk = (value: Value, wasOff: boolean): void => {
    const isOff = wasOff || textAt(value, 'enabled') === 'false';
    if (value.kind === 'list') value.items.forEach((item, at) => visit(value, at, item, isOff));
    if (value.kind === 'map') value.entries.forEach((field) => visit(value, field.key.value, field.value, isOff));
  };
  if (root) walk(root, false);
  return found;
}

function evidenceFor(holder: Value, field: string, step: string | number): Reference['evidence'] | undefined {
  if (typeof step === 'number') return MAY_HOLD_NAME.test(field) ? 'guess' : undefined;
  if (step !== 'name') return IS_NAME.test(step) ? 'shape' : /secret(Ref)?$/i.test(step) ? 'guess' : undefined;
  const kind = textAt(holder, 'kind');
  if (kind !== undefined) return kind === 'Secret' ? 'shape' : undefined;
  if (valueAt(holder, 'secretName')) return undefined;
  if (HOLDS_NAME.test(field) || textAt(holder, 'type') === 'secret') return 'shape';
  if (/configMap/i.test(field)) return undefined;
  const hasKey = valueAt(holder, 'key') !== undefined;
  if (/secret$/i.test(field)) return hasKey ? 'shape' : 'guess';
  return hasKey || MAY_HOLD_NAME.test(field) ? 'guess' : undefined;
}

function keyFields(step: string | number): string[] {
  if (step === 'name') return ['key'];
  return step === 'secretName' ? ['key', 'secretKey'] : [`${String(step).replace(/Name$/, '')}Key`];
}

/** Charts let fields such as `passwordKey` and `secretKeys` name the keys of their `existingSecret`. */
function keysBeside(holder: Value): Scalar[] {
  return [
    ...fieldsAt(holder).filter(({ key }) => /Key(Name)?$/.test(key.value)),
    ...fieldsAt(holder, 'secretKeys'),
  ].flatMap(({ value }) => settingAt(value) ?? []);
}

function purposeOf(path: Path, field: string | number): Purpose {
  if (field === 'secretName' && path.includes('ingress') && path.at(-2) === 'tls') return 'tls';
  if (path.some((step) => step === 'env' || step === 'envFrom')) return 'env';
  return path.includes('imagePullSecrets') ? 'pull' : 'other';
}

export function scalarIn(holder: Value, field: string): Scalar | undefined {
  const found = valueAt(holder, field);
  return found?.kind === 'scalar' ? found : undefined;
}
