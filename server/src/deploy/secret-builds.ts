// Which builds are ours to judge. One that has nothing to do with secrets belongs to other tools.
import { remember } from '../collections';
import { referencesOf } from '../kubernetes/references';
import { type Graph, perGraph } from './graph';
import type { Applier, BuiltObject } from './model';

const verdicts = perGraph(() => new Map<Applier, boolean>());

/** Whether the build, or one that it brings about, holds a secret or uses one. */
export function concernsSecrets(graph: Graph, applier: Applier): boolean {
  return remember(
    verdicts(graph),
    applier,
    () =>
      applier.objects.some(holdsOrUsesSecret) ||
      [...(applier.variables?.values.values() ?? [])].some(({ holder }) => holder?.kind === 'Secret') ||
      graph.childrenOf(applier).some((child) => concernsSecrets(graph, child)),
  );
}

function holdsOrUsesSecret(object: BuiltObject): boolean {
  if (object.source.encrypted || /Secret$|^Paas/.test(object.kind)) return true;
  return object.workload !== 'outline' && referencesOf(object).some(({ evidence }) => evidence !== 'guess');
}
