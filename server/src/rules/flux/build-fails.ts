import { distance } from 'fastest-levenshtein';
import { groupBy } from '../../collections';
import { concernsSecrets, type Applier, type BuildProblem, type Graph, perGraph } from '../../deploy';
import { ancestors, basename, dirname, isInside, relative } from '../../paths';
import { bearsOnSecrets, isKustomizationFile, type Repository } from '../../repository';
import { isIgnored, ignoreScope } from '../../repository/walk';
import { editFix, type Fix, type Report, type Rule, type RuleContext } from '../rule';
import { isOurFile } from '../shared/broken-files';
import { graphFor, merged, nameWithCluster, relatedAt } from '../shared/flux';
import { slipsBetween } from '../../kubernetes/schemas/spelling';

const SECRET_NAME = /secret|sealed|[./](sops|enc)\./i;

export const rule: Rule = {
  id: 'build-fails',
  severity: 'error',
  summary: 'kustomize cannot build a folder that holds or uses a secret.',
  doc: `Nothing of that build reaches the cluster until it is mended. It finds:

- A resource, component, patch or generator input that does not exist. The quick fix names the file that was probably meant.
- Two objects of one kind and name, or one key twice in a generator.
- A patch, a replacement or a generator's \`behavior\` whose object is not in the build.
- A listed file that is no valid YAML or no manifest, and a kustomization that is empty or has a misspelt field.
- Two kustomization files in one folder, a folder that includes itself, and a Component that is listed as a resource.
- Under Flux: a plugin such as ksops, \`helmCharts\`, a symbolic link, and a file that git or the source ignores.

It is a warning in a folder that no Flux Kustomization or Argo CD Application applies, if the repository has any.`,
  *check(context) {
    const graph = graphFor(context);
    const failing = (graph && problemsByFile(graph).get(context.document.path)) ?? [];
    const deployed = new Set(failing.filter(({ applier }) => deploys(applier)).map(({ problem }) => problem));
    const reports = failing.flatMap(({ problem, applier }) =>
      graph && (deploys(applier) || !deployed.has(problem)) ? reportOf(context, graph, applier, problem) : [],
    );
    // One warning is enough for a folder that nothing applies.
    yield* merged(reports).filter(({ severity }, at) => !severity || at === 0);
  },
};

// flux-non-manifest reports what a scan finds.
const problemsByFile = perGraph((graph) =>
  groupBy(
    graph.appliers.flatMap((applier) =>
      applier.problems.flatMap((problem) =>
        problem.scanned && problem.kind === 'non-manifest' ? [] : { problem, applier },
      ),
    ),
    ({ problem }) => problem.origin.file,
  ),
);

function deploys({ kind }: Applier): boolean {
  return kind !== 'kustomize';
}

function reportOf(context: RuleContext, graph: Graph, applier: Applier, problem: BuildProblem): Report[] {
  const { repository } = context;
  const { kind, file, origin, message, related } = problem;
  // file-unreadable reports it in the file itself.
  const broken = kind === 'malformed' ? repository.documentToCheck(file) : undefined;
  if (broken && isOurFile(broken)) return [];
  const near = kind === 'missing' ? nearPath(repository, graph, applier, file) : undefined;
  const isOurs =
    concernsSecrets(graph, applier) ||
    (file !== origin.file &&
      (SECRET_NAME.test(relative(repository.root, file)) || holdsSecret(repository, near ?? file))) ||
    (isKustomizationFile(origin.file) && /secretGenerator|\.(sops|enc)\./i.test(context.document.text));
  // Whoever runs kustomize by hand may keep such a file out of git on purpose.
  if (!isOurs || (kind === 'missing' && !deploys(applier) && isKeptOutOfGit(repository, file))) return [];
  const fixes = near ? respell(context, problem, near) : [];
  const remedy = near ? ` Did you mean ${relative(repository.root, near)}?` : ' Correct the path, or take it out.';
  return [
    {
      span: origin,
      severity: deploys(applier) || !graph.appliers.some(deploys) ? undefined : 'warning',
      about: [kind],
      message: `The build fails. ${message}${kind === 'missing' ? remedy : ''}`,
      related: [
        ...(related ? [relatedAt(related.origin, related.message)] : []),
        ...(deploys(applier) ? [relatedAt(applier.origin, `Built by ${nameWithCluster(applier)}`)] : []),
      ],
      fixes,
    },
  ];
}

function holdsSecret({ files }: Repository, path: string): boolean {
  return [...files.paths()].some((file) => isInside(path, file) && bearsOnSecrets(files.text(file) ?? ''));
}

function isKeptOutOfGit({ files, root }: Repository, path: string): boolean {
  const folders = [...ancestors(dirname(path))].filter((folder) => isInside(root, folder)).reverse();
  return isIgnored(
    folders.map((folder) => ignoreScope(folder, files.text(`${folder}/.gitignore`) ?? '')),
    path,
    false,
  );
}

/** A neighbour that the build does not take, by likeness of name; or else the only such file of that name anywhere. */
function nearPath({ files }: Repository, graph: Graph, applier: Applier, missing: string): string | undefined {
  if (isKustomizationFile(missing)) return undefined;
  const [folder, name] = [dirname(missing), basename(missing)];
  const isFolder = !name.includes('.');
  const taken = new Set(applier.uses.map(({ file }) => file));
  const unused = [...files.paths()].filter((file) => !taken.has(file) && isKustomizationFile(file) === isFolder);
  const neighbours = unused
    .map((file) => (isFolder ? dirname(file) : file))
    .filter((path) => dirname(path) === folder && !basename(path).startsWith('.'))
    .filter((path) => isAlike(name, basename(path)));
  const [best] = neighbours.sort((a, b) => distance(name, basename(a)) - distance(name, basename(b)));
  const isFree = (file: string): boolean => graph.appliersUsing(file).length === 0;
  const moved = unused.filter((file) => basename(file) === name && isFree(file));
  return best ?? (moved.length === 1 ? moved[0] : undefined);
}

/** The suffix is left out, or `prod.yaml` would pass for a slip in `test.yaml`. */
function isAlike(name: string, other: string): boolean {
  const [a = '', b = ''] = [name, other].map((one) => one.replace(/(\.(sops|enc))?\.\w+$/, ''));
  return distance(a, b) <= Math.max(a.length, b.length) / 2 || slipsBetween(a, b) <= 1;
}

function respell({ document }: RuleContext, { origin, file }: BuildProblem, near: string): Fix[] {
  const name = basename(file);
  const at = document.text.slice(origin.start, origin.end).lastIndexOf(name);
  if (at < 0) return [];
  const span = { start: origin.start + at, end: origin.start + at + name.length };
  const text = relative(dirname(file), near);
  return [editFix(`Change it to ${text}`, document, [{ span, text }])];
}
