// Macie names S3 objects, and producers name the folders that hold them.

import { readEntries } from '../../../../ingestors/formats/files/read-entries.js';
import { findSources } from '../../../../ingestors/formats/files/sources.js';
import { findingsIn, type MacieFinding } from '../../../../ingestors/formats/macie/findings.js';
import { groupBy, unique, uniqueBy } from '../../../base/collections.js';
import { LIMITS } from '../../../base/limits.js';
import { count } from '../../../base/text.js';
import type { Client } from '../../../client/client.js';
import type { Root, Variables } from '../../../client/operations.js';
import { type FileProblem, isRecord } from '../../../model/files/entries.js';
import { askEach } from '../../bulk.js';

export interface ScanResults {
  results: { asset: { id: string }; category: string }[];
  /** How many objects Macie found something in. */
  objects: number;
  problems: FileProblem[];
}

type Placed = MacieFinding & { where: string };

const DATASET_ID = `query DatasetId($namespace: String!, $name: String!) {
  result: dataset(namespace: $namespace, name: $name) { id } }`;
const COLUMN_IDS = `query ColumnIds($namespace: String!, $name: String!) {
  result: dataset(namespace: $namespace, name: $name) { columns(first: 10000) { nodes { id name } } } }`;

const NAMES_PER_REQUEST = 500;
const DATASETS_PER_REQUEST = LIMITS.itemsPerAnswer / LIMITS.pageSize - 1;

/** The dataset names to try for a finding: its S3 object, and then each folder above that. */
function placesOf({ bucket, key }: MacieFinding): string[] {
  const parts = key.split('/');
  const paths = parts.map((_, index) => parts.slice(0, parts.length - index).join('/'));
  return [...paths.flatMap((path) => [path, `/${path}`]), '/'].map((name) => JSON.stringify([`s3://${bucket}`, name]));
}

async function askOf<Text extends typeof DATASET_ID | typeof COLUMN_IDS>(
  client: Client,
  places: string[],
  text: Text,
  size: number,
): Promise<Map<string, Root<Text> | undefined>> {
  const names = places.map((place) => JSON.parse(place)).map(([namespace, name]) => ({ namespace, name }));
  const answers = await askEach(client, text, names as Variables<Text>[], size);
  return new Map(places.map((place, index) => [place, answers[index]]));
}

async function readFindings(paths: string[], problems: FileProblem[]): Promise<Placed[]> {
  const findings: Placed[] = [];
  for await (const entry of readEntries(await findSources(paths))) {
    const { where } = entry;
    const found = isRecord(entry) ? findingsIn(JSON.parse(entry.json.toString())) : [];
    if (!isRecord(entry)) problems.push(entry);
    if (!found) {
      problems.push({ kind: 'error', where, message: "it is no finding of Macie's: it has no resourcesAffected" });
    }
    for (const finding of found ?? []) findings.push({ ...finding, where });
  }
  return findings;
}

/** Matches Macie's findings to assets. A finding in a column that the dataset lacks is put on the dataset itself. */
export async function readMacie(client: Client, paths: string[]): Promise<ScanResults> {
  const problems: FileProblem[] = [];
  const findings = await readFindings(paths, problems);
  const datasets = await askOf(client, unique(findings.flatMap(placesOf)), DATASET_ID, NAMES_PER_REQUEST);
  const byPlace = groupBy(findings, (finding) => placesOf(finding).find((place) => datasets.get(place)) ?? '');
  for (const [bucket, strays] of groupBy(byPlace.get('') ?? [], (finding) => finding.bucket)) {
    const [{ where, key }] = strays;
    const message = `no dataset holds ${count(strays.length, 'object')} of s3://${bucket}, such as ${key}`;
    problems.push({ kind: 'warning', where, message });
  }
  byPlace.delete('');
  const schemas = await askOf(client, [...byPlace.keys()], COLUMN_IDS, DATASETS_PER_REQUEST);
  const results = [...byPlace].flatMap(([place, some]) => {
    const ids = new Map(schemas.get(place)?.columns.nodes.map(({ id, name }) => [name.toLowerCase(), id]));
    const idOf = (path: string): string | undefined =>
      ids.get(path) ?? (path.includes('.') ? idOf(path.slice(0, path.lastIndexOf('.'))) : datasets.get(place)?.id);
    return some
      .flatMap(({ detections }) => detections)
      .map(({ category, column = '' }) => ({ asset: { id: idOf(column.trim().toLowerCase()) as string }, category }));
  });
  const objects = unique(findings.map(({ bucket, key }) => `${bucket}/${key}`)).length;
  return { results: uniqueBy(results, (result) => JSON.stringify(result)), objects, problems };
}
