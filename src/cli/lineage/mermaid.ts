import { namer } from '../assets.js';
import { type LineageGraph, type LineageNode, linksOf, marksOfNode } from './graph.js';

// Labels are read as Mermaid, then Markdown, then HTML, so all that is not plainly harmless becomes a character code.
// An underscore between two letters or digits starts no emphasis.
const RISKY = /[^\p{L}\p{M}\p{N}./_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const DOTTED = new Set(['indirect', 'blind', 'assumed']);

export function drawMermaid(graph: LineageGraph): string[] {
  const name = namer(graph.nodes.map((node) => node.asset));
  const ids = new Map(graph.nodes.map((node, index) => [node.asset.id, `n${index}`]));

  const boxes = graph.nodes.map((node) => {
    const label = [escape(name(node.asset)), ...notesOn(node)].join('<br>');
    const box = node.asset.type === 'Job' ? `(["${label}"])` : `["${label}"]`;
    return `${ids.get(node.asset.id)}${box}${node.depth === 0 ? ':::start' : ''}`;
  });
  const arrows = linksOf(graph).map(({ from, to, marks }) => {
    const arrow = marks.some((mark) => DOTTED.has(mark)) ? '-.->' : '-->';
    return `${ids.get(from)} ${arrow}${marks.length > 0 ? `|"${marks.join(', ')}"|` : ''} ${ids.get(to)}`;
  });
  const cut = graph.truncated ? ['cut>"Not complete: cut by depth or limit"]'] : [];
  const statements = [...boxes, ...arrows, ...cut, 'classDef start stroke-width:3px'];
  return ['flowchart LR', ...statements.map((statement) => `  ${statement}`)];
}

function notesOn(node: LineageNode): string[] {
  const tags = [
    ...node.asset.tags.map((tag) => escape(tag.name)),
    ...(node.asset.possibleTags ?? []).map((tag) => `${escape(tag.name)}?`),
  ];
  return [...(tags.length > 0 ? [`tags: ${tags.join(', ')}`] : []), ...marksOfNode(node).map(escapeWords)];
}

function escapeWords(text: string): string {
  return text.split(' ').map(escape).join(' ');
}

function escape(text: string): string {
  return text.replace(RISKY, (character) => `#${character.codePointAt(0)};`);
}
