// Doubts: where a tag stops being certain, why, and the commands that settle that.

import type { Command } from 'commander';
import { LIMITS } from '../base/limits.js';
import type { Client } from '../client/client.js';
import type { Doubt } from '../client/generated.js';
import type { Result } from '../client/operations.js';
import { ASSET, fullName } from './assets.js';
import { commandLine } from './invocation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
  parseTag,
} from './options.js';
import { report, style } from './terminal.js';
import { assetCounts, indent, more, section, table } from './text.js';

export type Doubts = Result<typeof DOUBTS>['diagnosis']['doubts'];

export const DOUBT = `... on Doubt { tag kind reason asset { ${ASSET} } }`;

const DOUBTS = `query Doubts($tag: String, $first: Int) {
  diagnosis { doubts(tag: $tag, first: $first) { totalCount nodes { ${DOUBT} reach { datasets columns jobs } } } }
}`;

export async function readDoubts(client: Client, first: number, tag?: string): Promise<Doubts> {
  return (await client.graphql(DOUBTS, { first, tag })).diagnosis.doubts;
}

/** The reason for a doubt, and the commands that confirm the tag or rule it out. */
export function explainDoubt({ tag, reason, asset }: Doubt): string[] {
  const place = [tag, fullName(asset), '-n', asset.namespace];
  const answers = [
    ['If it is there:', commandLine(['tag', 'add', ...place])],
    ['If it is not:', commandLine(['tag', 'rule-out', ...place, '--reason', 'WHY'])],
  ];
  return [style.yellow(reason), ...table(answers, Infinity).map((line) => style.dim(line))];
}

export function describeDoubts({ nodes, totalCount }: Doubts): string[] {
  if (nodes.length === 0) return [`${style.green('✓')} No tag is in doubt.`];
  return section(`Doubts, those that would settle most first: ${(totalCount ?? nodes.length).toLocaleString('en')}`, [
    ...nodes.flatMap((doubt) => [
      `${style.bold(doubt.tag)} at ${fullName(doubt.asset)}  ${style.dim(`reaches ${assetCounts(doubt.reach)}`)}`,
      ...indent(explainDoubt(doubt)),
    ]),
    ...more(nodes.length, totalCount, '(raise --limit)'),
  ]);
}

export function doubtsCommand(): Command {
  return clientCommand('doubts', 'list where tags stop being certain, those that would settle most first')
    .argument('[tag]', 'only this one', parseTag)
    .addOption(numberOption('--limit', 'the most to show', LIMITS.pageSize).default(20))
    .addOption(jsonOption())
    .action(async (tag: string | undefined, options: ConnectionOptions & OutputOptions & { limit: number }) =>
      report(await readDoubts(connect(options), options.limit, tag), options, describeDoubts),
    );
}
