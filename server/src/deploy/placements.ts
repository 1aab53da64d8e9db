// Where each file of one applier ends up, and whether SOPS content is decrypted on the way.
import type { Steps } from '../repository/steps';
import type { Applier, BuiltObject, Decryption, GeneratorInput, Placement, Role, Use } from './model';
import { embeddedFilesIn } from './embedded';
import { doubtAbout, finalIdentity, FLUX_GROUP, optsOut, stepBringingSops } from './object';
import { isSopsSecret, valueAt } from '../kubernetes';

const NO_IDENTITY = { kind: undefined, name: undefined, namespace: undefined, hashSuffix: false, unknown: undefined };

interface Part {
  readonly document?: number;
  readonly encrypted: boolean;
  readonly object?: BuiltObject;
  readonly input?: GeneratorInput;
}

export function* placementsIn(applier: Applier, isEncrypted: (file: string) => boolean): Steps<Placement[]> {
  const uses = new Map(applier.uses.map((use) => [`${use.role} ${use.file}`, use]));
  const placed = new Set<Use>();
  const placements: Placement[] = [];
  const add = (file: string | undefined, roles: readonly Role[], part: Part): void => {
    const use = roles.map((role) => uses.get(`${role} ${file}`)).find(Boolean);
    if (!use) return;
    placed.add(use);
    const { document, encrypted, object, input } = part;
    // Spread at the head of an object, these would cost more than all the rest.
    const { kind, name, namespace, hashSuffix, unknown } = object ? finalIdentity(object) : NO_IDENTITY;
    placements.push({
      kind,
      name,
      namespace,
      hashSuffix,
      unknown,
      file: use.file,
      document,
      role: use.role,
      encrypted,
      decryption: decryptionOf(applier, use, part),
      applier,
      cluster: applier.destination,
      object,
      input,
    });
  };
  for (const object of applier.objects) {
    if (object.workload) continue;
    const { file, document } = object.source;
    const embeds = embeddedFilesIn(object).some(({ key }) => key.span.file === file);
    const encrypted = object.source.encrypted || embeds || isEncryptedInline(object);
    add(file, ['resource', 'ksops'], { document, encrypted, object });
    for (const { source } of object.trail) {
      if (source && source !== object.source)
        add(source.file, ['patch', 'legacy-patch', 'ksops'], { ...source, object });
    }
    const role = object.kind === 'Secret' ? 'secret-input' : 'config-map-input';
    for (const input of object.inputs ?? [])
      add(input.file, [role, 'ksops'], { encrypted: input.encrypted, object, input });
    yield;
  }
  for (const use of applier.uses) {
    // A resource or an input that gave an object and is not placed was deleted by a patch.
    const wasDeleted = use.role === 'resource' ? !use.bare : use.role === 'ksops' || use.role.endsWith('-input');
    if (!placed.has(use) && !wasDeleted) add(use.file, [use.role], { encrypted: isEncrypted(use.file) });
    yield;
  }
  return placements;
}

/** A patch in a file has a placement of its own, and an inline one does not. */
function isEncryptedInline(object: BuiltObject): boolean {
  const step = stepBringingSops(object);
  return step !== undefined && step.source === undefined;
}

function decryptionOf(applier: Applier, use: Use, { object, input }: Part): Decryption {
  if (use.role === 'ksops') return 'ksops';
  const isDisabled = object !== undefined && optsOut(object, 'decrypt');
  if (object && isSopsSecret(object) && use.role === 'resource' && (isDisabled || !applier.decrypts)) return 'operator';
  const beforeBuild = !use.underBases && !input?.underEnv && (use.role === 'patch' || use.role === 'secret-input');
  if (applier.kind !== 'flux') return applier.decrypts === false ? 'missing' : 'unknown';
  if (applier.decrypts && beforeBuild) return 'flux';
  if (isDisabled) return 'disabled';
  if (applier.decrypts === undefined) return 'unknown';
  if (!applier.decrypts) {
    const mayBeDisabled = object && doubtAbout(object, 'metadata', 'annotations', `${FLUX_GROUP}/decrypt`);
    return mayBeDisabled ? 'unknown' : 'missing';
  }
  if (use.role === 'resource' && object?.source.listed) return 'not-covered';
  // After the build, Flux decrypts objects that carry SOPS metadata, and whole SOPS files in a Secret's data.
  if (use.role === 'resource' || (use.role === 'secret-input' && input?.kind === 'file')) return 'flux';
  if (use.role === 'patch' || !object) return 'unknown';
  return valueAt(object.value, 'sops', 'mac')?.span.file === use.file && !input ? 'flux' : 'not-covered';
}
