import { insertAt, lineEnd, lineEnding, textAt } from '../../document';
import { startOf } from '../../kubernetes';
import { ancestors, dirname, isInside, relative, resolve } from '../../paths';
import { createFile, type Repository } from '../../repository';
import { type Applier, DEFAULT_PATTERNS } from '../../deploy';
import { editFix, type Fix, type Report, type Rule } from '../rule';
import { kustomizationsIn, merged, relatedAt, spanOf } from '../shared/flux';
import { withKustomization } from '../shared/subjects';

export const rule: Rule = {
  id: 'flux-non-manifest',
  severity: 'error',
  only: withKustomization,
  summary: 'A folder that Flux scans holds a YAML file that is not a manifest.',
  doc: `Where \`spec.path\` has no \`kustomization.yaml\`, Flux takes every YAML file below it. One file of Helm values fails the whole Kustomization. Move the file, list the manifests in a \`kustomization.yaml\`, or add the file to \`.sourceignore\`.

Any pattern of your own switches Flux's default ones off, and it is those that hide \`.sops.yaml\`. The fix therefore starts a new \`.sourceignore\` with them.`,
  *check(context) {
    const { repository } = context;
    const reports = kustomizationsIn(context).flatMap((applier) =>
      applier.problems
        .filter(({ kind, scanned }) => kind === 'non-manifest' && scanned)
        .map(({ file, related }): Report => {
          const origin = related?.origin ?? startOf(file);
          const end = Math.min(origin.end, lineEnd(repository.files.text(file) ?? '', origin.start));
          return {
            span: spanOf(applier, ['spec', 'path']),
            message: `${relative(repository.root, file)} is not a manifest, and fails the build of this folder. Move it, add a kustomization.yaml, or list it in .sourceignore.`,
            related: [relatedAt({ ...origin, end }, 'Has no kind or no name')],
            fixes: ignoreFix(repository, applier, file),
          };
        }),
    );
    yield* merged(reports);
  },
};

function ignoreFix({ files, root }: Repository, { source }: Applier, file: string): Fix[] {
  // The source's own patterns come last, and so may overrule any file.
  if (source.kind !== 'local' || textAt(source.object?.value, 'spec', 'ignore')) return [];
  const title = `Add ${relative(root, file)} to .sourceignore`;
  const patternFrom = (folder: string): string => `/${relative(folder, file).replace(/[[\]*?\\]/g, '\\$&')}`;
  const folders = [...ancestors(dirname(file))].filter((folder) => isInside(source.root, folder));
  const nearest = folders.map((folder) => files.document(resolve(folder, '.sourceignore'))).find(Boolean);
  if (!nearest) {
    const text = [...DEFAULT_PATTERNS, patternFrom(source.root)].map((line) => `${line}\n`).join('');
    return [{ title, changes: [createFile(resolve(source.root, '.sourceignore'), text)] }];
  }
  const { text, path } = nearest;
  const newline = lineEnding(text);
  const line = `${text === '' || text.endsWith('\n') ? '' : newline}${patternFrom(dirname(path))}${newline}`;
  return [editFix(title, nearest, [insertAt(text.length, line)])];
}
