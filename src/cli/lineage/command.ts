import { type Command, Option } from 'commander';
import { type AssetOptions, assetCommand, findAsset } from '../assets.js';
import { connect, jsonOption, numberOption, TIME_HELP, timeOption } from '../options.js';
import { report, style } from '../terminal.js';
import { paragraphs, section, table } from '../text.js';
import { LEGEND, type LineageGraph, type LineageQuestion, readLineage, type Side } from './graph.js';
import { drawMermaid } from './mermaid.js';
import { drawTree } from './tree.js';

interface LineageOptions extends AssetOptions, Omit<LineageQuestion, 'direction'> {
  upstream?: boolean;
  downstream?: boolean;
  format: 'tree' | 'json' | 'mermaid';
}

const HEADINGS: Record<Side, string> = {
  UPSTREAM: 'Upstream: what it is made from',
  DOWNSTREAM: 'Downstream: what is made from it',
};

export function lineageCommand(): Command {
  return assetCommand('lineage', 'show what an asset is made from, and what is made from it')
    .argument('<asset>', 'a column, dataset or job, by any unambiguous end of its name')
    .option('-u, --upstream', 'only what it is made from')
    .option('-d, --downstream', 'only what is made from it')
    .addOption(new Option('--both', 'both sides (the default)').implies({ upstream: true, downstream: true }))
    .addOption(numberOption('--depth', 'follow at most this many edges'))
    .addOption(numberOption('--limit', 'show at most this many assets').default(1000))
    .addOption(timeOption('--as-of', 'as it was at this time'))
    .addOption(timeOption('--since', 'include every edge that held at any time since'))
    .option('--current-labels', "with --as-of: lay today's tags over the lineage of that time")
    .addOption(new Option('--format <format>', 'how to print it').choices(['tree', 'json', 'mermaid']).default('tree'))
    .addOption(jsonOption('short for --format json').implies({ format: 'json' }))
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(lineage);
}

async function lineage(name: string, options: LineageOptions): Promise<void> {
  const { upstream, downstream, depth, limit, asOf, since, currentLabels, format } = options;
  const only: Side = upstream ? 'UPSTREAM' : 'DOWNSTREAM';
  const direction = upstream === downstream ? 'BOTH' : only;
  const client = connect(options);
  const asset = await findAsset(client, name, options);
  const answer = await readLineage(client, asset, { direction, depth, limit, asOf, since, currentLabels });
  report(answer, { json: format === 'json' }, (graph) => {
    if (format === 'mermaid') return drawMermaid(graph);
    return drawSides(graph, direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [direction], options);
  });
}

function drawSides(graph: LineageGraph, sides: Side[], { limit = Infinity, depth }: LineageOptions): string[] {
  const trees = sides.map((side) => ({ side, ...drawTree(graph, side) }));
  const legend = Object.entries(LEGEND)
    .filter(([mark]) => trees.some((tree) => tree.marks.has(mark)))
    .map(([mark, meaning]) => [`[${mark}]`, meaning]);
  if (graph.nodes.some((node) => node.asset.possibleTags?.length)) legend.push(['#tag?', 'it may have the tag']);
  const bound = graph.nodes.length > limit || depth === undefined ? `--limit ${limit}` : `--depth ${depth}`;
  return paragraphs(
    ...trees.map(({ side, lines }) =>
      section(HEADINGS[side], lines.length > 1 || graph.truncated ? lines : [...lines, style.dim('(nothing)')]),
    ),
    table(legend).map((line) => style.dim(line)),
    graph.truncated ? [style.yellow(`Not complete: cut at ${bound}. Raise it to see more.`)] : [],
  );
}
