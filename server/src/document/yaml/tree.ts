import { duplicateKeys } from '../duplicates';
import { checkDepth, checkNodes, LimitExceeded, LIMITS } from '../limits';
import type { AliasNode, Comment, Entry, ListNode, MapNode, Node, Problem, ScalarNode, Span } from '../model';

/** What a node amounts to with its aliases expanded. */
interface Extent {
  nodes: number;
  characters: number;
  height: number;
}

/** What both YAML parsers gather besides the roots, and the limits that both keep. */
export class Tree {
  readonly comments: Comment[] = [];
  readonly problems: Problem[] = [];
  /** An anchor counts from its end, so an alias inside it finds nothing and no cycle can form. */
  readonly anchors = new Map<string, AliasNode['target']>();
  private readonly extents = new Map<Node, Extent>();
  private nodes = 0;
  private repeatedCharacters = 0;

  /** Call before reading each key and value. */
  count(depth: number, nodes = 1): void {
    checkDepth(depth);
    checkNodes((this.nodes += nodes));
  }

  report(problem: Problem): void {
    if (this.problems.length < LIMITS.problems) this.problems.push(problem);
  }

  map(span: Span, flow: boolean, entries: readonly Entry[]): MapNode {
    if (entries.length > 1) duplicateKeys(entries).forEach((problem) => this.report(problem));
    return { kind: 'map', span, flow, entries };
  }

  list(span: Span, flow: boolean, items: readonly Node[]): ListNode {
    return { kind: 'list', span, flow, items };
  }

  alias(name: string, span: Span, depth: number): AliasNode | undefined {
    const target = this.anchors.get(name);
    if (!target) return undefined;
    const { nodes, characters, height } = this.extentOf(target);
    checkDepth(depth + height);
    checkNodes((this.nodes += nodes));
    if ((this.repeatedCharacters += characters) > LIMITS.fileBytes) {
      throw new LimitExceeded(`Its aliases repeat over ${LIMITS.fileBytes >> 20} MiB, which is Keyloupe's limit.`);
    }
    return { kind: 'alias', span, target };
  }

  private extentOf(node: Node): Extent {
    if (node.kind === 'alias') return this.extentOf(node.target);
    if (node.kind === 'scalar') return { nodes: 1, characters: node.value.length, height: 0 };
    const known = this.extents.get(node);
    if (known) return known;
    const extent = { nodes: 1, characters: 0, height: 0 };
    for (const child of node.kind === 'list' ? node.items : node.entries.flatMap(({ key, value }) => [key, value])) {
      const { nodes, characters, height } = this.extentOf(child);
      extent.nodes += nodes;
      extent.characters += characters;
      extent.height = Math.max(extent.height, height + 1);
    }
    this.extents.set(node, extent);
    return extent;
  }
}

export function scalar(start: number, end: number, value: string, style: ScalarNode['style']): ScalarNode {
  return { kind: 'scalar', span: { start, end }, value, style };
}

export function emptyAt(offset: number): ScalarNode {
  return scalar(offset, offset, '', 'plain');
}
