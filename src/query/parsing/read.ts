// Reads the state of parses for the API: how many are pending, and their gaps and disagreements.

import { required } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import type { DatasetState } from '../../model/graph/state.js';
import type { Remarks } from '../../model/runs/remarks.js';
import type { RunParse } from '../../model/runs/run.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { liveNames } from '../catalog/diagnosis.js';
import { NOW } from '../reader/moment.js';
import { countIn, type Listing, wholeListing } from '../reader/pages.js';
import type { Reader } from '../reader/reader.js';
import type { RunAt } from '../runs/read.js';

const PENDING = statement<{ count: number }>('query/parsing/pending');
const DOUBTFUL = statement<{ key: string }>('query/parsing/doubtful');

export function countWaiting(cypher: Cypher, datasets: string[] | null = null): Promise<number> {
  return countIn(cypher.run(PENDING, { datasets }));
}

export function countPending(reader: Reader): Promise<number> {
  return reader.memo('pending parses', () => countWaiting(reader.cypher));
}

export async function isPending(reader: Reader, dataset?: DatasetState): Promise<boolean> {
  if ((await countPending(reader)) === 0) return false;
  return !dataset || (await countWaiting(reader.cypher, keysOf(dataset.names))) > 0;
}

export async function remarksOn(reader: Reader, { remarks }: RunParse): Promise<Remarks> {
  return remarks === undefined ? { gaps: [], disagreements: [] } : reader.contents.get<Remarks>(remarks);
}

export function listDoubtfulRuns(reader: Reader): Listing<RunAt> {
  return wholeListing(
    'doubtful runs',
    async () => runRows(reader.cypher, DOUBTFUL, keysOf(await liveNames(reader, 'job'))),
    async ({ key }) => ({ run: required(await reader.runs.get(key), 'a run'), moment: NOW }),
  );
}
