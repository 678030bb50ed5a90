import { groupBy } from '../../base/collections.js';
import { NON_FLOWING } from '../../model/policy/tag-prefixes.js';
import { namer } from '../assets.js';
import { style } from '../terminal.js';
import { via } from '../text.js';
import { type LineageGraph, type LineageNode, type Link, linksOf, marksOfNode, type Side } from './graph.js';

interface Branch {
  node: LineageNode;
  /** The link that leads here. */
  link?: Link;
  parent?: Branch;
  children: Branch[];
  /** Set where the asset is drawn in full at another place. */
  repeat?: 'cycle' | 'see elsewhere';
}

export interface Row {
  text: string;
  asset: LineageNode['asset'];
  jobs: Link['jobs'];
}

export interface Tree {
  /** The start, then each branch. */
  rows: Row[];
  marks: Set<string>;
}

/**
 * One side of a graph as a tree. Each asset is expanded once, where it is nearest to the start. A brief one leaves out
 * the other ways to it, whether an edge was parsed, and its expression.
 */
export function drawTree(graph: LineageGraph, side: Side, { brief = false } = {}): Tree {
  const name = namer(graph.nodes.map((node) => node.asset));
  const tree: Tree = { rows: [], marks: new Set() };
  const root = growBranches(graph, side);
  // A stack, since a chain can be deeper than recursion allows.
  const pending = root ? [{ branch: root, connector: '', margin: '' }] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { branch, connector, margin } = next;
    const ofLink = branch.link?.marks.filter((mark) => !brief || mark !== 'parsed') ?? [];
    const marks = [...ofLink, ...(branch.repeat ? [] : marksOfNode(branch.node))];
    const notes = [
      branch.repeat ? style.dim(`(${branch.repeat})`) : tagsOf(branch.node),
      marks.length > 0 ? style.yellow(`[${marks.join(', ')}]`) : '',
      brief ? '' : via(branch.link?.expressions ?? []),
      graph.truncated && !branch.repeat ? hiddenBehind(branch.node, side) : '',
    ];
    const { asset } = branch.node;
    const text = [style.dim(connector) + name(asset), ...notes.filter(Boolean)].join('  ');
    tree.rows.push({ text, asset, jobs: branch.link?.jobs ?? [] });
    for (const mark of marks) tree.marks.add(mark);
    const children = branch.children.filter((child) => !brief || !child.repeat);
    for (const [index, child] of children.toReversed().entries()) {
      const [joint, rail] = index === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      pending.push({ branch: child, connector: margin + joint, margin: margin + rail });
    }
  }
  return tree;
}

function growBranches(graph: LineageGraph, side: Side): Branch | undefined {
  const [near, far] = side === 'DOWNSTREAM' ? (['from', 'to'] as const) : (['to', 'from'] as const);
  const nodes = new Map(graph.nodes.map((node) => [node.asset.id, node]));
  const linksAt = groupBy(linksOf(graph), (link) => link[near]);
  const start = graph.nodes.find((node) => node.depth === 0);
  if (!start) return undefined;

  const root: Branch = { node: start, children: [] };
  const expanded = new Map([[start, root]]);
  // Breadth first: a Map's iterator also visits what is added on the way.
  for (const parent of expanded.values()) {
    for (const link of linksAt.get(parent.node.asset.id) ?? []) {
      const node = nodes.get(link[far]);
      if (!node) continue;
      const child: Branch = { node, link, parent, children: [] };
      if (expanded.has(node)) child.repeat = descendsFrom(parent, node) ? 'cycle' : 'see elsewhere';
      else expanded.set(node, child);
      parent.children.push(child);
    }
  }
  return root;
}

function descendsFrom(branch: Branch, node: LineageNode): boolean {
  for (let step: Branch | undefined = branch; step; step = step.parent) if (step.node === node) return true;
  return false;
}

function tagsOf({ asset }: LineageNode): string {
  const possible = (asset.possibleTags ?? []).map((tag) => `#${tag.name}?`);
  const tags = [...asset.tags.flatMap(({ name }) => (NON_FLOWING.test(name) ? [] : `#${name}`)), ...possible];
  return tags.length > 0 ? style.magenta(tags.join(' ')) : '';
}

function hiddenBehind(node: LineageNode, side: Side): string {
  const hidden = side === 'DOWNSTREAM' ? node.hiddenDownstream : node.hiddenUpstream;
  return hidden > 0 ? style.dim(`… ${hidden} more`) : '';
}
