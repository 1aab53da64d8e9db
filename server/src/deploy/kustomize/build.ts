// What one kustomize build has gathered so far, and how files get into it.
import type { Path } from '../../document';
import { basename, relative, resolve } from '../../paths';
import type { BuildProblem, BuiltObject, Role, Unknown, UnknownReason, Use } from '../model';
import { isResource, isTemplated, objectsOf, withDoubt } from '../object';
import { type Depth, isEmpty, isIdentityField, parseInline, type Summary } from '../summary';
import { fieldsAt, mapping, type Origin, type Scalar, startOf, type Value, valueAt, withValue } from '../../kubernetes';
import { VALUES } from '../sift';
import type { FileTree } from '../file-tree';

export class Build {
  objects: BuiltObject[] = [];
  readonly uses = new Map<string, Use>();
  readonly unknowns = new Set<Unknown>();
  readonly problems = new Set<BuildProblem>();
  /** The entries under `nameReference` of every file under `configurations`. */
  readonly nameReferences = new Set<Value>();

  constructor(readonly fileTree: FileTree) {}

  use(use: Use): void {
    const key = `${use.role} ${use.file}`;
    if (this.uses.get(key)?.underBases !== false) this.uses.set(key, use);
  }

  include(other: Build, underBases: boolean): void {
    for (const object of other.objects) this.objects.push(object);
    for (const use of other.uses.values()) this.use(underBases ? { ...use, underBases } : use);
    for (const unknown of other.unknowns) this.unknowns.add(unknown);
    for (const problem of other.problems) this.problems.add(problem);
    for (const entry of other.nameReferences) this.nameReferences.add(entry);
  }

  unknown(reason: UnknownReason, origin: Origin, message: string): Unknown {
    const unknown = { reason, origin, message };
    this.unknowns.add(unknown);
    return unknown;
  }

  missing(file: string, origin: Origin): Unknown {
    const path = relative(this.fileTree.root, file);
    if (isTemplated(path)) return this.unknown('unresolved-variable', origin, 'This path depends on a variable.');
    if (path.startsWith('../') || this.fileTree.mayBeLeftOut(file))
      return this.unknown('missing', origin, 'This is not in the checkout, which may be only a part of the source.');
    const message = `${path} ${this.fileTree.kindOf(file) ? 'is not what this field takes' : 'does not exist'}.`;
    this.problems.add({ kind: 'missing', file, origin, message });
    return this.unknown('missing', origin, 'There is no such file or folder in the repository.');
  }

  refuse(origin: Origin, message: string, related?: BuildProblem['related']): void {
    this.problems.add({ kind: 'refused', file: origin.file, origin, message, related });
  }

  /** Whether an object that is not among `objects` is certain not to exist. */
  isComplete(): boolean {
    const isOpen = ({ doubts }: BuiltObject): boolean =>
      doubts.some(({ path }) => path.length === 0 || path[0] === 'metadata');
    return this.unknowns.size === 0 && !this.objects.some(isOpen);
  }

  plugin(origin: Origin, message: string): void {
    this.problems.add({ kind: 'plugin', file: origin.file, origin, message });
  }

  doubt(unknown: Unknown, path: Path = [], selects: (object: BuiltObject) => boolean = () => true): void {
    this.objects = this.objects.map((object) => (selects(object) ? withDoubt(object, path, unknown) : object));
  }

  /** Reads a file that a kustomization names. */
  read(file: string, origin: Origin, role: Role, depth: Depth): Summary | Unknown {
    const summary = this.fileTree.summary(file, depth);
    if (summary.state === 'missing') return this.missing(file, origin);
    const bare = role === 'resource' && (summary.state === 'workloads' || !summary.documents.some(isResource));
    this.use({ file, role, origin, underBases: false, bare });
    if (summary.state !== 'unreadable') return summary;
    return this.unknown('unreadable', startOf(file), 'This file cannot be parsed, so what it holds is not known.');
  }

  /** The documents of an entry that is either a path or YAML. */
  load(folder: string, entry: Scalar, role: Role, isInline: boolean): Loaded | Unknown {
    if (isInline) {
      const documents = parseInline(entry, this.fileTree.textOf);
      return documents ? { documents } : this.unknown('unreadable', entry.span, 'This is not valid YAML.');
    }
    const { file, summary } = this.open(folder, entry, role, 'whole');
    return 'reason' in summary ? summary : { file, documents: summary.documents };
  }

  /** Wherever kustomize takes a file, it also takes an address. */
  open(folder: string, entry: Scalar, role: Role, depth: Depth): { file?: string; summary: Summary | Unknown } {
    if (isRemote(entry.value)) return { summary: this.remote(entry) };
    const file = resolve(folder, entry.value);
    return { file, summary: this.read(file, entry.span, role, depth) };
  }

  /** The object with all its fields, which it needs before anything reads or changes more than its metadata. */
  whole(object: BuiltObject): BuiltObject {
    if (!object.workload || object.workload === 'whole') return object;
    const written = this.fileTree.summary(object.source.file, 'whole').documents[object.source.document];
    if (object.workload === 'sifted') {
      const values = valueAt(object.value, ...VALUES) && valueAt(written, ...VALUES);
      return { ...object, value: withValue(object.value, VALUES, values) ?? object.value, workload: 'whole' };
    }
    const entries = [...fieldsAt(object.value), ...fieldsAt(written).filter((field) => !isIdentityField(field))];
    return { ...object, value: mapping((written ?? object.value).span, entries), workload: 'whole' };
  }

  remote(entry: Scalar): Unknown {
    return this.unknown('remote-base', entry.span, 'This is remote, and nothing is downloaded.');
  }

  addManifests(file: string, origin: Origin, scanned: boolean): void {
    const summary = this.read(file, origin, 'resource', 'manifest');
    if ('reason' in summary) {
      const { malformedAt } = this.fileTree.summary(file, 'manifest');
      if (malformedAt)
        this.problems.add({
          kind: 'malformed',
          file,
          origin,
          message: `${basename(file)} is not valid YAML. Mend it.`,
          related: { origin: { file, ...malformedAt }, message: 'The first mistake' },
          scanned,
        });
      return;
    }
    for (const [document, root] of summary.documents.entries()) {
      if (isEmpty(root)) continue;
      if (summary.state === 'workloads') this.objects.push(...objectsOf(root, file, document).map(asWorkload));
      else if (isResource(root)) for (const object of objectsOf(root, file, document)) this.objects.push(object);
      else {
        const message = `${basename(file)} is not a manifest. Take it off this list.`;
        const related = { origin: root.span, message: 'Has no kind or no name' };
        this.problems.add({ kind: 'non-manifest', file, origin, message, related, scanned });
      }
    }
  }
}

interface Loaded {
  readonly file?: string;
  readonly documents: readonly Value[];
}

function asWorkload(object: BuiltObject): BuiltObject {
  if (fieldsAt(object.value).every(isIdentityField)) return { ...object, workload: 'outline' };
  return { ...object, workload: object.kind === 'HelmRelease' ? 'sifted' : 'whole' };
}

export function isRemote(reference: string): boolean {
  return /^([a-z][\w+.-]*:\/\/|git::|[\w.-]+@[\w.-]+:|(github\.com|gitlab\.com|bitbucket\.org)[/:])|\?ref=/.test(
    reference,
  );
}
