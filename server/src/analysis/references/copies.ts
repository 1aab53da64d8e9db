// The annotations by which reflector, kubernetes-replicator and their like copy or fill a Secret.
import { textAt } from '../../document';
import { fieldsAt, isTrue, type Scalar, settingAt, type Value, valueAt } from '../../kubernetes';
import { compileGoRegexp } from '../../go-regexp';

const REFLECTOR = 'reflector.v1.k8s.emberstack.com';
const REPLICATOR = 'replicator.v1.mittwald.de';
const FILLED_BY =
  /\/(reflects|replicate-from|copyFrom|ssa)$|^secret-generator\.|^sealedsecrets\.bitnami\.com\/(patch|managed)$/;

/** Undefined when it is not copied. A choice by label counts as every namespace. */
export function copiesOf(metadata: Value | undefined): ((namespace: string) => boolean) | undefined {
  const annotations = valueAt(metadata, 'annotations');
  const text = (name: string): string | undefined => textAt(annotations, name);
  if (valueAt(annotations, 'kubed.appscode.com/sync') ?? text(`${REPLICATOR}/replicate-to-matching`)) return () => true;
  if (isTrue(annotations, `${REFLECTOR}/reflection-auto-enabled`)) {
    const lists = ['allowed', 'auto'].flatMap((list) => text(`${REFLECTOR}/reflection-${list}-namespaces`) || []);
    return (namespace) => lists.every((list) => isListed(list, namespace));
  }
  const list = text(`${REPLICATOR}/replicate-to`);
  return list ? (namespace) => isListed(list, namespace) : undefined;
}

/** The `namespace/name` that it asks to be filled from. */
export function copySourceOf(metadata: Value | undefined): Scalar | undefined {
  const annotations = valueAt(metadata, 'annotations');
  return settingAt(annotations, `${REFLECTOR}/reflects`) ?? settingAt(annotations, `${REPLICATOR}/replicate-from`);
}

export function isFilledElsewhere(metadata: Value | undefined): boolean {
  return fieldsAt(metadata, 'annotations').some(({ key }) => FILLED_BY.test(key.value));
}

function isListed(list: string, namespace: string): boolean {
  if (/\$\{|^ENC\[/.test(list)) return true;
  return list.split(',').some((pattern) => compileGoRegexp(`^(?:${pattern.trim()})$`)?.(namespace) ?? true);
}
