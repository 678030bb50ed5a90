import type { Command } from 'commander';
import { LIMITS } from '../base/limits.js';
import { ASSET, ASSET_KINDS, type AssetKind, fullName, kindOf } from './assets.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  enumListOption,
  environmentOption,
  jsonOption,
  listOption,
  numberOption,
  type OutputOptions,
  parseTag,
} from './options.js';
import { printable, report, style } from './terminal.js';
import { more, table } from './text.js';

interface SearchOptions extends ConnectionOptions, OutputOptions {
  namespace?: string;
  environment?: string;
  kind?: Uppercase<AssetKind>[];
  tag?: string[];
  owner?: string;
  limit: number;
}

const SEARCH = `query Search($text: String!, $filter: SearchFilter, $first: Int) {
  search(text: $text, filter: $filter, first: $first) {
    totalCount
    nodes { score asset { ${ASSET} description tags { name } owners { name } } }
  }
}`;

export function searchCommand(): Command {
  const kinds = ASSET_KINDS.map((kind) => kind.toUpperCase());
  return clientCommand('search', 'find assets by name, description, tag or owner')
    .argument('<words...>', 'each may be the start of a word: "cust email" finds customers.email_address')
    .option('-n, --namespace <name>', 'only in this namespace')
    .addOption(environmentOption())
    .addOption(enumListOption('--kind <kind>', 'only this kind', kinds))
    .addOption(listOption('--tag <tag>', 'only with this tag', parseTag))
    .option('--owner <owner>', 'only with this owner')
    .addOption(numberOption('--limit', 'the most hits to show', LIMITS.pageSize).default(20))
    .addOption(jsonOption())
    .action(search);
}

async function search(words: string[], options: SearchOptions): Promise<void> {
  const text = words.join(' ');
  const answer = await connect(options).graphql(SEARCH, {
    text,
    filter: {
      namespace: options.namespace,
      environment: options.environment,
      kinds: options.kind,
      tags: options.tag,
      owner: options.owner,
    },
    first: options.limit,
  });
  report({ totalCount: answer.search.totalCount, hits: answer.search.nodes }, options, ({ hits, totalCount }) => {
    if (hits.length === 0) return [`Nothing matches "${printable(text)}".`];
    const rows = hits.map(({ asset }) => [
      fullName(asset),
      kindOf(asset),
      style.dim(asset.namespace),
      style.magenta(asset.tags.map((tag) => `#${tag.name}`).join(' ')),
      asset.owners.map((owner) => owner.name).join(', '),
    ]);
    return [...table(rows), ...more(hits.length, totalCount, '(raise --limit, or add a word)')];
  });
}
