// What the graph tells. All paths are absolute, and all data is immutable.
import type { Path } from '../document';
import type { KubeObject, ObjectId, Origin, Value } from '../kubernetes';

export type UnknownReason =
  | 'remote-base'
  | 'foreign-source'
  | 'unknown-source'
  | 'unresolved-variable'
  | 'unmodelled'
  | 'unreadable'
  | 'missing'
  | 'cycle'
  | 'limit';

/** Something that the repository cannot show. */
export interface Unknown {
  readonly reason: UnknownReason;
  readonly origin: Origin;
  /** A sentence for people. It never quotes a value or a URL. */
  readonly message: string;
}

/** An unknown that may have changed an object at or below `path`. */
interface Doubt {
  readonly path: Path;
  readonly unknown: Unknown;
}

/** Something that fails a build. */
export interface BuildProblem {
  /**
   * `excluded` is a file that the source leaves out of its artifact. Only Flux fails on a `plugin`. `loose` is a
   * kustomization that is empty or has a misspelt field, which passes at the top of a Flux build.
   */
  readonly kind: 'non-manifest' | 'malformed' | 'missing' | 'excluded' | 'plugin' | 'loose' | 'refused';
  /** The file or folder that is concerned. */
  readonly file: string;
  /** The line at fault. */
  readonly origin: Origin;
  /** The cause and the remedy, for people. It never quotes a value. */
  readonly message: string;
  readonly related?: { readonly origin: Origin; readonly message: string };
  /** The file was taken only because it lies in a folder with no kustomization.yaml. */
  readonly scanned?: boolean;
}

export interface DocumentSource {
  readonly file: string;
  /** The index in `Document.roots`. */
  readonly document: number;
  /** It has a top-level `sops` with a `mac`. */
  readonly encrypted: boolean;
  /** It is an item of a List that was encrypted whole. kustomize unpacks that, and drops its `sops`. */
  readonly listed?: boolean;
}

/** The text by which Flux recognises SOPS content. Binary files carry the JSON one. */
export type SopsMarker = 'yaml' | 'json' | 'dotenv' | 'ini';

export interface GeneratorInput {
  readonly kind: 'file' | 'env' | 'literal';
  /** The entry under `files`, `envs` or `literals`. */
  readonly origin: Origin;
  readonly file: string | undefined;
  readonly keys: readonly string[];
  readonly encrypted: boolean;
  /** Absent from an encrypted file that Flux fails to recognise, such as minified JSON. */
  readonly marker: SopsMarker | undefined;
  /** Named under `env`, the field that came before `envs`, which Flux does not decrypt. */
  readonly underEnv?: boolean;
}

/** One thing that changed an object. */
export interface Step {
  readonly kind:
    | 'patch'
    | 'json-patch'
    | 'generator-merge'
    | 'generator-replace'
    | 'namespace'
    | 'name'
    | 'labels'
    | 'annotations'
    | 'replacement'
    /** The field follows an object that the build renames, if only by appending a hash. */
    | 'reference'
    | 'substitution';
  /** The entry or setting that asks for it. */
  readonly origin: Origin;
  readonly wrote: readonly Path[];
  readonly removed?: readonly Path[];
  /** What a `name` step added. */
  readonly affix?: { readonly side: 'prefix' | 'suffix'; readonly text: string };
  /** For a patch in a file of its own. */
  readonly source?: DocumentSource;
}

/** The identity is as written in `value`; `finalIdentity` gives only what is certain. */
export interface BuiltObject extends KubeObject<Value> {
  /** For generator output, the kustomization file. */
  readonly source: DocumentSource;
  /** Present on generator output, and on an object that a generator was merged into. */
  readonly inputs?: readonly GeneratorInput[];
  /**
   * It comes from a file with nothing that holds, applies or guards a secret, and has no placement of its own. If it
   * cannot refer to one either, `value` is an outline, with no more than its kind and metadata. A chart's values are sifted.
   * `Build.whole` brings back the rest.
   */
  readonly workload?: 'whole' | 'sifted' | 'outline';
  /** Where its own manifest or generator names it. In `value`, a changed name has the origin of what changed it. */
  readonly namedAt: Origin;
  /** kustomize appends a hash of the plaintext to `name`. */
  readonly hashSuffix: boolean;
  /** `value` before Flux put variables into it, if it did. */
  readonly unsubstituted?: Value;
  /** Oldest first. */
  readonly trail: readonly Step[];
  /** Earlier identities, oldest first, by which patches still find it. */
  readonly formerly: readonly ObjectId[];
  readonly doubts: readonly Doubt[];
}

export type Role =
  | 'resource'
  | 'kustomization'
  | 'patch'
  /** Under `patchesStrategicMerge` or `patchesJson6902`. */
  | 'legacy-patch'
  | 'secret-input'
  | 'config-map-input'
  | 'ksops'
  /** Of a transformer, a generator or replacements. */
  | 'configuration';

/** A file that a build reads. */
export interface Use {
  readonly file: string;
  readonly role: Role;
  /** What names the file, or the `path` of the folder in which it was found. */
  readonly origin: Origin;
  /** Flux does not follow `bases` when it decrypts files. */
  readonly underBases: boolean;
  /** The file holds only workloads, or gave no object. */
  readonly bare?: boolean;
}

export interface Cluster {
  /** Unique. For Flux it is `folder` as seen from the repository's root; for Argo CD, the destination. */
  readonly name: string;
  /** The root Kustomization's path or, where no root is visible, the folder that declares the topmost ones. */
  readonly folder: string | undefined;
}

export type Source =
  | {
      readonly kind: 'local';
      /** The folder that paths count from. */
      readonly root: string;
      readonly object: BuiltObject | undefined;
      /** For an artifact that is cut out of the source: where the Kustomization's path leads, and what was copied. */
      readonly cut?: { readonly folder: string; readonly holds: (file: string) => boolean };
    }
  | { readonly kind: 'foreign' | 'unknown'; readonly unknown: Unknown };

export interface Variables {
  /** Undefined when it depends on a ConfigMap or Secret that is not visible. */
  readonly active: boolean | undefined;
  /** False when more may be defined than `values` holds. */
  readonly complete: boolean;
  readonly values: ReadonlyMap<string, Variable>;
}

export interface Variable {
  /** Undefined when it comes from a Secret, is encrypted or may be overridden. */
  readonly text: string | undefined;
  /** Where its name is written. */
  readonly origin: Origin;
  /** The Secret or ConfigMap from which a key can get the text. */
  readonly holder?: BuiltObject;
}

/** A Flux Kustomization, one source of an Argo CD Application, or a top-level kustomization that neither reaches. */
export interface Applier {
  readonly kind: 'flux' | 'argo' | 'kustomize';
  readonly name: string;
  readonly namespace: string | undefined;
  readonly origin: Origin;
  /** The Kustomization or Application as its parent built it. */
  readonly object: BuiltObject | undefined;
  /** Not written in the repository as such: bootstrap, a chart or the Flux Operator creates it. */
  readonly implied: boolean;
  readonly parent: Applier | undefined;
  /** Where the applier runs, and so whose keys decrypt. */
  readonly cluster: Cluster | undefined;
  /** Where its objects land; another cluster under `spec.kubeConfig`. */
  readonly destination: Cluster | undefined;
  readonly source: Source;
  /** Undefined when it was not followed. */
  readonly folder: string | undefined;
  /** Whether `spec.decryption.provider` is `sops`; false for Argo CD with no plugin. Undefined when it is unknown. */
  readonly decrypts: boolean | undefined;
  readonly variables: Variables | undefined;
  readonly objects: readonly BuiltObject[];
  readonly uses: readonly Use[];
  /** When there are any, `objects` may be incomplete. */
  readonly unknowns: readonly Unknown[];
  readonly problems: readonly BuildProblem[];
}

/** What would become of SOPS content in this place. */
export type Decryption =
  | 'flux'
  | 'ksops'
  /** By sops-secrets-operator, in the cluster. */
  | 'operator'
  /** The Kustomization has no `provider: sops`, or the Application no plugin. */
  | 'missing'
  /** By the object's annotation. */
  | 'disabled'
  /** The Kustomization decrypts, but not a file in this role, nor an item of a List. */
  | 'not-covered'
  | 'unknown';

export interface FinalIdentity {
  /** Each is undefined when `unknown` hides it. The namespace is also undefined when nothing sets one. */
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  /** The name continues with a dash and a hash that is not known. */
  readonly hashSuffix: boolean;
  readonly unknown: Unknown | undefined;
}

export interface Placement extends FinalIdentity {
  readonly file: string;
  /** Undefined when the file is used whole. */
  readonly document: number | undefined;
  readonly role: Role;
  readonly encrypted: boolean;
  readonly decryption: Decryption;
  readonly applier: Applier;
  readonly cluster: Cluster | undefined;
  /** What it becomes, patches or is generated into. */
  readonly object: BuiltObject | undefined;
  readonly input?: GeneratorInput;
}
