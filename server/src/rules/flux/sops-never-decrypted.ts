import { GRAPH, type Graph, type Placement } from '../../deploy';
import { textAt } from '../../document';
import { isSopsSecret, objectOf, type Origin, originAt } from '../../kubernetes';
import { dirname, resolve } from '../../paths';
import { factsOfFiles } from '../../repository';
import { mentionsSops, sopsFilesIn } from '../../schemes/sops';
import type { Report, Rule, RuleContext } from '../rule';
import { graphFor, merged, nameWithCluster, relatedAt } from '../shared/flux';
import { withSops } from '../shared/subjects';

type Fault = Pick<Report, 'message' | 'severity'>;

const ENCRYPTED_TEMPLATES = factsOfFiles(
  ({ files }, path) => (path.includes('/templates/') && mentionsSops(files.text(path) ?? '')) || undefined,
);

export const rule: Rule = {
  id: 'sops-never-decrypted',
  severity: 'error',
  only: withSops,
  reach: ({ store }) => (store.has(GRAPH) ? [...store.get(ENCRYPTED_TEMPLATES).keys()] : []),
  summary: 'A SOPS file reaches the cluster by a way on which it is not decrypted as it needs.',
  doc: `The cluster then refuses the object, or takes the ciphertext for the value.

- kustomize unpacks a \`kind: List\` and drops its \`sops\` block. Write the Secrets as separate documents.
- Helm renders a chart's templates as they are, and Flux decrypts only what a Kustomization builds.
- Argo CD decrypts nothing by itself. Use a ksops generator or a plugin. It is a warning, since a plugin can also be installed so that it finds its folders by itself.
- A SopsSecret must reach its operator encrypted, but a Kustomization that decrypts opens it first. That is a warning too.`,
  *check(context) {
    const files = sopsFilesIn(context.document);
    const graph = files.length > 0 ? graphFor(context) : undefined;
    if (!graph) return;
    const reports = graph.placementsOf(context.document.path).flatMap((placement): Report[] => {
      const { applier, document = 0, encrypted } = placement;
      const span = files.find(({ roots }) => roots.includes(document))?.blocks[0].heading;
      const fault = encrypted && faultOf(placement);
      return span && fault
        ? [{ span, related: [relatedAt(applier.origin, `Applied by ${nameWithCluster(applier)}`)], ...fault }]
        : [];
    });
    const [span, release] = [files[0]?.blocks[0].heading, releaseRendering(context, graph)];
    if (span && release) {
      const message = `Helm renders this template as it is, so the cluster gets the ciphertext. Move it out of the chart, to where it is decrypted.`;
      reports.push({ span, message, related: [relatedAt(release, 'Installs the chart')] });
    }
    yield* merged(reports);
  },
};

function faultOf({ applier, decryption, object, role }: Placement): Fault | undefined {
  if (!object || role === 'configuration') return undefined;
  if (applier.kind === 'argo' && decryption === 'missing' && role !== 'config-map-input') {
    const message = `Argo CD does not decrypt, so ${applier.name} applies the ciphertext. List this file in a ksops generator, or name a plugin.`;
    return { message, severity: 'warning' };
  }
  if (decryption === 'not-covered' && object.source.listed) {
    return {
      message:
        'kustomize unpacks this List and drops the sops block, so Flux does not decrypt it. Write its items as separate documents.',
    };
  }
  if (decryption !== 'flux' || role !== 'resource' || !isSopsSecret(object)) return undefined;
  const message = `${applier.name} decrypts this SopsSecret before its operator gets it, and stores the values in clear. Set the annotation kustomize.toolkit.fluxcd.io/decrypt: disabled.`;
  return { message, severity: 'warning' };
}

/** The HelmRelease or Application that installs the chart of which this file is a template. */
function releaseRendering({ document, repository }: RuleContext, graph: Graph): Origin | undefined {
  const { files, root } = repository;
  const chart = /^(.*)\/templates(\/|$)/.exec(dirname(document.path))?.[1];
  if (!chart || !files.paths().has(`${chart}/Chart.yaml`)) return undefined;
  if (objectOf(document.roots[0]).kind === 'SopsSecret') return undefined;
  const isChart = (path: string | undefined): boolean => path !== undefined && resolve(root, `./${path}`) === chart;
  for (const { kind, object, objects, origin, decrypts, source } of graph.appliers) {
    const path = textAt(object?.value, 'spec', 'source', 'path');
    if (kind === 'argo' && decrypts === false && source.kind === 'local' && isChart(path)) return origin;
    for (const { value, source: written } of kind === 'flux'
      ? objects.filter((one) => one.kind === 'HelmRelease')
      : []) {
      // The graph keeps only the outline of a release that refers to no secret.
      const release = objectOf(files.document(written.file)?.roots[written.document]).value;
      const setting = (...field: string[]): string | undefined => textAt(release, 'spec', 'chart', 'spec', ...field);
      if (setting('sourceRef', 'kind') === 'GitRepository' && isChart(setting('chart'))) return originAt(value, 'kind');
    }
  }
  return undefined;
}
