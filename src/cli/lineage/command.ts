import { type Command, Option } from 'commander';
import { LIMITS } from '../../base/limits.js';
import { type AssetOptions, assetCommand, findAsset } from '../assets.js';
import { connect, environmentOption, jsonOption, numberOption, TIME_HELP, timeOption } from '../options.js';
import { PARSE_PENDING } from '../parses.js';
import { warnOfRenames } from '../renamed.js';
import { report, style } from '../terminal.js';
import { paragraphs, section, table } from '../text.js';
import { LEGEND, type LineageGraph, type LineageQuestion, readLineage, type Side } from './graph.js';
import { drawMermaid } from './mermaid.js';
import { drawTree, type Row } from './tree.js';

interface LineageOptions extends AssetOptions, Omit<LineageQuestion, 'direction'> {
  upstream?: boolean;
  downstream?: boolean;
  jobs?: boolean;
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
    .addOption(numberOption('--limit', 'show at most this many assets', LIMITS.lineageNodes).default(1000))
    .addOption(timeOption('--as-of', 'as it was at this time'))
    .addOption(timeOption('--since', 'include every edge that held at any time since'))
    .addOption(environmentOption('leave out all environments but this one and production'))
    .option('--current-labels', "with --as-of: lay today's tags over the lineage of that time")
    .option('--jobs', 'name the jobs behind each edge of the tree')
    .addOption(new Option('--format <format>', 'how to print it').choices(['tree', 'json', 'mermaid']).default('tree'))
    .addOption(jsonOption('short for --format json').implies({ format: 'json' }))
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(lineage);
}

async function lineage(name: string, options: LineageOptions, command: Command): Promise<void> {
  const { upstream, downstream, depth, limit, asOf, since, currentLabels, environment, format } = options;
  if (since && asOf && Date.parse(since) > Date.parse(asOf)) command.error('error: --since must not be after --as-of');
  const only: Side = upstream ? 'UPSTREAM' : 'DOWNSTREAM';
  const direction = upstream === downstream ? 'BOTH' : only;
  const client = connect(options);
  const asset = await findAsset(client, name, options);
  if (asOf === undefined) await warnOfRenames(client, [asset]);
  const answer = await readLineage(client, asset, { direction, depth, limit, asOf, since, currentLabels, environment });
  report(answer, { json: format === 'json' }, (graph) => {
    if (format === 'mermaid') return drawMermaid(graph);
    return drawSides(graph, direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [direction], options);
  });
}

function withJobs({ text, jobs }: Row): string {
  return jobs.length > 0 ? `${text}  ${style.dim(`by ${jobs.map((job) => job.name).join(', ')}`)}` : text;
}

function drawSides(graph: LineageGraph, sides: Side[], { limit = Infinity, depth, jobs }: LineageOptions): string[] {
  const trees = sides.map((side) => {
    const { rows, marks } = drawTree(graph, side);
    return { side, marks, lines: rows.map((row) => (jobs ? withJobs(row) : row.text)) };
  });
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
    graph.parsePending ? [style.yellow(PARSE_PENDING)] : [],
  );
}
