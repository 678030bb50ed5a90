import { DEFAULT_URL } from '../../client/address.js';
import type { Client } from '../../client/client.js';
import { SetupError } from '../../errors.js';
import { packagePath } from '../../package-root.js';
import { type Asset, findAsset } from '../assets.js';
import { type Impact, measureImpact, readImpact } from '../impact.js';
import { sendFiles } from '../ingest.js';
import { commandLine } from '../invocation.js';
import { type LineageGraph, readLineage } from '../lineage/graph.js';
import { drawTree } from '../lineage/tree.js';
import { assetRefs, mutate } from '../mutation.js';
import { print, show, style } from '../terminal.js';
import { count, counts, list, paragraphs, section, table } from '../text.js';

interface Survey {
  datasets: {
    totalCount: number;
    nodes: {
      name: string;
      possibleTags: { name: string; path: { job: { name: string } | null; blind: boolean }[] }[];
    }[];
  };
  jobs: { totalCount: number };
  drift: { nodes: { rename: Rename | null }[] };
}

interface Rename {
  at: string;
  from: { name: string };
  to: { name: string; dataset: { name: string }; tags: { name: string; awaitingReview: boolean }[] };
}

const TAG = 'pii';
const EMAIL = 'shop.raw.customers.email';
const PHONE = 'shop.raw.customers.phone';

const SURVEY = `query Survey {
  datasets(first: 100) { totalCount nodes { name possibleTags { name path { job { name } blind } } } }
  jobs(first: 1) { totalCount }
  drift(filter: { kinds: [RENAME_SUSPECTED] }) {
    nodes { rename { at from { name } to { name dataset { name } tags { name awaitingReview } } } }
  }
}`;

const NEXT_STEPS: [words: string[], purpose: string][] = [
  [['tag', 'list', 'agency_audience.send_to'], 'why is this export tagged?'],
  [['impact', 'raw.customers.email'], 'all that a change would break'],
  [['lineage', 'raw.customers.email', '-d', '--as-of', '2026-03-03'], 'where it went on night 1'],
  [['drift'], 'schema changes, and whom they hit'],
  [['doctor'], 'where lineage has gaps'],
];

/** Fills a server with the shop, tags it, and tells what the server then knows. */
export async function showShop(client: Client): Promise<void> {
  const { events, errors } = await sendFiles(client, [packagePath('examples', 'shop', 'events')]);
  if (errors > 0) throw new SetupError("The shop's events could not all be loaded.");
  const email = await tagColumn(client, EMAIL);
  await tagColumn(client, PHONE);

  const answers = {
    email,
    lineage: await readLineage(client, email, { direction: 'DOWNSTREAM' }),
    impact: await readImpact(client, [email]),
    survey: await client.graphql<Survey>(SURVEY),
  };
  show(answers, ({ lineage, impact, survey }) => [
    '',
    ...paragraphs(
      introduction(events, survey),
      whereItWent(lineage),
      whereItMayHaveGone(survey),
      whatWouldBreak(impact),
      whatWasRenamed(survey),
    ),
  ]);
  print(['', ...whatToTry(client.url)]);
}

async function tagColumn(client: Client, name: string): Promise<Asset> {
  const column = await findAsset(client, name, { kind: 'column' });
  await mutate(
    client,
    { field: 'tagsAdd', arguments: { assets: assetRefs([column]), tags: ['[String!]!', [TAG]] } },
    { reason: "Customers' contact details" },
  );
  return column;
}

function introduction(events: number, { datasets, jobs }: Survey): string[] {
  const assets = counts({ dataset: datasets.totalCount, job: jobs.totalCount });
  return [
    `A shop's warehouse: ${assets}, from ${count(events, 'event')} of real dbt, Spark and Airflow runs.`,
    `We tagged two columns ${style.magenta(`#${TAG}`)}: the customers' email and phone. Headwater did the rest.`,
  ];
}

function whereItWent(lineage: LineageGraph): string[] {
  return section('Where the email went', drawTree(lineage, 'DOWNSTREAM').lines);
}

function whereItMayHaveGone({ datasets }: Survey): string[] {
  const rows = datasets.nodes.flatMap(({ name, possibleTags }) =>
    possibleTags
      .filter((tag) => tag.name === TAG)
      .map(({ path }) => [
        name,
        style.magenta(`#${TAG}?`),
        style.dim(`past ${path.find((edge) => edge.blind)?.job?.name}`),
      ]),
  );
  return section('Where it may have gone, through jobs that sent no column lineage', table(rows));
}

function whatWouldBreak(impact: Impact): string[] {
  return section('What a change to the email would break', [
    `${measureImpact(impact)}.`,
    `Tell ${list(impact.owners)}.`,
  ]);
}

function whatWasRenamed({ drift }: Survey): string[] {
  const lines = drift.nodes.flatMap(({ rename }) => {
    if (!rename) return [];
    const { at, from, to } = rename;
    const tags = style.magenta(to.tags.map((tag) => `#${tag.name}`).join(' '));
    const review = to.tags.some((tag) => tag.awaitingReview) ? ', until a steward confirms or rejects the rename' : '';
    return [
      `${to.dataset.name}.${from.name} became ${to.name} on ${at.slice(0, 10)}.`,
      ...(to.tags.length > 0 ? [`It is still ${tags}${review}.`] : []),
    ];
  });
  return section('What was renamed overnight', lines);
}

function whatToTry(url: string): string[] {
  const needsUrl = url !== (process.env.HEADWATER_URL || DEFAULT_URL);
  const rows = NEXT_STEPS.map(([words, purpose]) => [
    style.cyan(commandLine(words, needsUrl ? url : undefined)),
    style.dim(`# ${purpose}`),
  ]);
  return paragraphs(section('Try next, in another terminal', table(rows)), [
    `Explore the API at ${style.cyan(`${url}/graphql`)}. Ctrl-C stops the demo.`,
  ]);
}
