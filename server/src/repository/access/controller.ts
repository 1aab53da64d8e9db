// The settings of kustomize-controller that decide how far a Kustomization reaches.
import { containersOf, globalKeyOf, isController } from '../controller';
import { doubtAbout, type Origin, settingsAt } from '../graph';
import type { Applied } from './scope';

export interface Setting {
  readonly name: string;
  readonly origin: Origin;
}

export interface Controller {
  /** Its Deployment is in the repository with nothing in doubt, so a setting that is absent is not set. */
  readonly visible: boolean;
  readonly namespace: string;
  readonly globalKey: Setting | undefined;
  readonly defaultAccount: Setting | undefined;
  readonly noCrossNamespace: Setting | undefined;
}

type FindText = (pattern: RegExp) => { text: string; origin: Origin } | undefined;

// The FLUX_ name is not read by any release, but shows the same intent.
const KEY_VARIABLE = /^(FLUX_)?SOPS_AGE_KEY(_FILE|_CMD)?$/;

export function findController(objects: readonly Applied[], findInSetup: FindText): Controller {
  const deployment = objects.find(({ object }) => isController(object))?.object;
  if (!deployment) return installedElsewhere(findInSetup);
  const args = containersOf(deployment).flatMap((container) => settingsAt(container, 'args'));
  // As with any flag, the last one counts.
  const flag = (name: string): Setting | undefined => {
    const given = args.findLast(({ value }) => value === name || value.startsWith(`${name}=`));
    return given && !/=(false|0)?$/.test(given.value) ? { name, origin: given.span } : undefined;
  };
  return {
    visible: !doubtAbout(deployment, 'spec', 'template', 'spec', 'containers'),
    namespace: deployment.namespace ?? 'flux-system',
    globalKey: globalKeyOf(deployment, KEY_VARIABLE),
    defaultAccount: flag('--default-service-account'),
    noCrossNamespace: flag('--no-cross-namespace-refs'),
  };
}

/** Patches for a Deployment that we cannot build, or the lockdown switch of the Flux Operator or the Helm chart. */
function installedElsewhere(find: FindText): Controller {
  const setting = (name: string, written: string): Setting | undefined => {
    const found = find(new RegExp(`${written}(?<!#.*)`));
    return found && { name, origin: found.origin };
  };
  const flag = (name: string): Setting | undefined => setting(name, `${name}=(?!false)[\\w.-]+`);
  const lockdown = setting('multi-tenancy lockdown', 'multitenant: *true|multitenancy:\\s+enabled: *true');
  return {
    visible: false,
    namespace: 'flux-system',
    globalKey: flag('--sops-age-secret') ?? setting('An age variable', '(?<=name: )(FLUX_)?SOPS_AGE_KEY\\w*'),
    defaultAccount: flag('--default-service-account') ?? lockdown,
    noCrossNamespace: flag('--no-cross-namespace-refs') ?? lockdown,
  };
}
