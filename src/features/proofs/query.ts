// Resolves what a user asks for to the assets, direction and period that a proof starts from.

import { flatMapAll, isDefined, mapAll, uniqueBy } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { timeOf } from '../../base/stamp.js';
import { formatTime, type Micros, PRESENT } from '../../base/time.js';
import { known } from '../../commands/checks.js';
import { labelOf, nameOf, tagName } from '../../model/labels/labels.js';
import type { Run } from '../../model/runs/run.js';
import { rulesAt } from '../../query/labels/labelling.js';
import { originsOfTag } from '../../query/labels/origins.js';
import type { Side } from '../../query/reader/edges.js';
import type { AssetRef } from '../../query/reader/find.js';
import type { Moment } from '../../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../../query/reader/reader.js';
import { findRun, usesOf } from '../../query/runs/read.js';
import type { Question } from '../../verifier/format.js';

export interface ProofRequest {
  of: { asset?: AssetRef | null; tag?: string | null; run?: string | null };
  direction?: Side | null;
  asOf?: Micros | null;
  since?: Micros | null;
  depth?: number | null;
}

export interface ProofQuery {
  question: Question;
  moment: Moment;
  side: Side;
  starts: Asset[];
  run?: { run: Run; inputs: Asset[]; outputs: Asset[] };
}

function momentFor(asOf: Micros | null | undefined, since: Micros | null | undefined): Moment {
  const at = asOf ?? PRESENT;
  if ((since ?? at) > at) throw Refusal.of('INVALID', ['since'], 'The period starts after it ends.');
  return { at, since: since ?? at, currentLabels: false };
}

function queryOf(named: Omit<Question, 'direction'>, side: Side, moment: Moment, starts: Asset[]): ProofQuery {
  const asOf = moment.at === PRESENT ? undefined : formatTime(moment.at);
  const since = moment.since === moment.at ? undefined : formatTime(moment.since);
  return { question: { ...named, direction: side, asOf, since }, moment, side, starts };
}

async function withColumns(reader: Reader, datasets: readonly Asset[]): Promise<Asset[]> {
  return [...datasets, ...(await mapAll(datasets, (dataset) => reader.columnsOf(dataset))).flat()];
}

async function ofAsset(reader: Reader, ref: AssetRef, { direction, asOf, since }: ProofRequest): Promise<ProofQuery> {
  const moment = momentFor(asOf, since);
  const asset = await reader.get((await known(reader, ref, ['of', 'asset'])).asset.key, moment);
  const { namespace, name } = asset.container;
  if (asset.state.kind === 'job') {
    throw Refusal.of('INVALID', ['of', 'asset'], `${name} is a job. Name one of its runs.`);
  }
  if (asset.state.since > moment.at) {
    const message = `No fact names ${asset.state.name} before ${formatTime(asset.state.since)}.`;
    throw Refusal.of('NOT_FOUND', ['asOf'], message);
  }
  const [of, side] = [{ namespace, name }, direction ?? 'DOWNSTREAM'];
  if (isA('column', asset)) return queryOf({ kind: 'COLUMN', of, column: asset.state.name }, side, moment, [asset]);
  return queryOf({ kind: 'DATASET', of }, side, moment, await withColumns(reader, [asset]));
}

async function ofTag(reader: Reader, tag: string, { direction, asOf, since }: ProofRequest): Promise<ProofQuery> {
  const moment = momentFor(asOf, since);
  const [rules, label] = [await rulesAt(reader, moment), labelOf('tag', tag)];
  const { upstream } = rules.routeOf(label);
  const origins = await flatMapAll([label, ...rules.unmasked(label)], (one) =>
    originsOfTag(reader, nameOf(one), moment),
  );
  const starts = uniqueBy(origins, ({ key }) => key);
  if (starts.length === 0) {
    throw Refusal.of('NOT_FOUND', ['of', 'tag'], `The tag ${tag} is declared on no dataset or column at that time.`);
  }
  return queryOf({ kind: 'TAG', tag }, direction ?? (upstream ? 'UPSTREAM' : 'DOWNSTREAM'), moment, starts);
}

/** Upstream, the period is the time that the run took. Downstream, it is all the time since the run started. */
async function ofRun(reader: Reader, id: string, { direction, asOf, since }: ProofRequest): Promise<ProofQuery> {
  const run = (await findRun(reader, id))?.run;
  if (!run?.span || run.static) throw Refusal.of('NOT_FOUND', ['of', 'run'], 'No run with that id has sent an event.');
  const [started, ended] = [timeOf(run.span[0]), timeOf(run.span[1])];
  if ((asOf ?? started) < started) throw Refusal.of('INVALID', ['asOf'], `The run started at ${formatTime(started)}.`);
  const side = direction ?? 'UPSTREAM';
  const moment = momentFor(asOf ?? (side === 'UPSTREAM' ? ended : null), since ?? started);
  const datasets = async (list: 'inputs' | 'outputs'): Promise<Asset[]> =>
    (await usesOf(reader, { run, moment }, list)).map(({ dataset }) => dataset);
  const [inputs, outputs] = [await datasets('inputs'), await datasets('outputs')];
  const named = { kind: 'RUN', of: { namespace: run.job.namespace, name: run.job.name }, runId: run.runId } as const;
  return { ...queryOf(named, side, moment, await withColumns(reader, outputs)), run: { run, inputs, outputs } };
}

export async function resolveRequest(reader: Reader, request: ProofRequest): Promise<ProofQuery> {
  const { asset, tag, run } = request.of;
  const depth = request.depth ?? undefined;
  if (depth !== undefined && depth < 1) throw Refusal.of('INVALID', ['depth'], 'depth must be 1 or more.');
  if ([asset, tag, run].filter(isDefined).length !== 1) {
    throw Refusal.of('INVALID', ['of'], 'Name one asset, tag or run.');
  }
  const query = await (asset
    ? ofAsset(reader, asset, request)
    : isDefined(tag)
      ? ofTag(reader, tagName(tag), request)
      : ofRun(reader, run ?? '', request));
  return { ...query, question: { ...query.question, depth } };
}
