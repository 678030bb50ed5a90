// Derives the edges into a dataset only from the time that something changed, and joins them to its checkpoints. What
// holds at one time follows from the assertions that hold at that time, so the earlier edges stay as they are.
import { flatMapAll, getOrAdd, least, mapAll, unique } from '../../base/collections.js';
import { FOREVER, type Micros, mergePeriods, overlap } from '../../base/time.js';
import type { DatasetView, Edge } from '../../model/graph/state.js';
import { sharedDetail } from '../graph/edge-likeness.js';
import type { Step } from '../graph/step.js';
import type { Views } from '../graph/views.js';
import type { Group } from '../identity/links.js';
import { ClaimLog } from '../lineage/claim-log.js';
import { copiesAndDeclaredEdges } from './assertions.js';
import { type Checkpoint, checkpointId, checkpointIdOf, type EdgeCheckpoints } from './checkpoints.js';
import { type Assertion, claimed, namesIn } from './claimed.js';
import { deriveEdges } from './edges.js';
import { identityOf } from './pieces.js';
import { type OldRows, oldRowsOf } from './retention.js';

export interface RecentEdges {
  /** The checkpoints that the change bears on, as they were. */
  loaded: Map<string, Checkpoint>;
  /** What takes the place of their edges. */
  stated: Edge[];
  oldRows: OldRows[];
}

/** The assertions that hold from a time on, in the scopes that are derived again. */
interface Reassessed {
  scopes: Set<string>;
  holding: Assertion[];
  /** Those that the step took away, whose edges must go. */
  replaced: Assertion[];
}

/** Undefined if a scope has claims under several of the dataset's names, since those end each other. */
async function reassess(
  step: Step,
  views: Views,
  group: Group,
  since: Micros,
  ofAllScopes: boolean,
): Promise<Reassessed | undefined> {
  const logs = group.flatMap(({ key, scopes }) => {
    const changes = step.edgeNews.get(key)?.claims;
    return (ofAllScopes ? scopes : [...(changes?.keys() ?? [])]).map((scope) => ({
      key,
      scope,
      replaced: changes?.get(scope)?.replaced ?? [],
    }));
  });
  const isShared = ({ key, scope }: (typeof logs)[number]): boolean =>
    group.some((other) => other.key !== key && other.scopes.includes(scope));
  if (logs.some(isShared)) return undefined;
  const claims = await flatMapAll(logs, async ({ key, scope }) => {
    const periods = await (await ClaimLog.open(step, scope, key)).periods(since);
    return mapAll(periods, (period) => claimed(step, scope, overlap(period, { since, until: FOREVER })));
  });
  const others = ofAllScopes ? await copiesAndDeclaredEdges(step, views, group) : [];
  return {
    scopes: new Set([...logs, ...others].map(({ scope }) => scope)),
    holding: [...claims, ...others.filter(({ until }) => until >= since)],
    replaced: await flatMapAll(logs, ({ scope, replaced }) =>
      mapAll(replaced, (period) => claimed(step, scope, period)),
    ),
  };
}

function checkpointIdsOf(step: Step, assertions: readonly Assertion[]): Promise<string[]> {
  return flatMapAll(assertions, (assertion) =>
    mapAll(unique(namesIn(assertion)), async (name) =>
      checkpointId(assertion.job, (await step.dataset(name)).dataset as string),
    ),
  );
}

/** Takes the edges of checkpoints before a time, and fresh edges from then on. An edge that goes on stays one edge. */
export function spliced(
  checkpoints: readonly Pick<Checkpoint, 'stated' | 'firsts'>[],
  fresh: readonly Edge[],
  since: Micros,
): Edge[] {
  const earlier = checkpoints
    .flatMap(({ stated }) => stated)
    .filter((edge) => edge.since < since)
    .map((edge) => ({ ...edge, until: Math.min(edge.until, since) }));
  const firsts = new Map(checkpoints.flatMap((checkpoint) => Object.entries(checkpoint.firsts)));
  for (const edge of earlier) firsts.set(identityOf(edge), edge.firstSince);
  const later = fresh.toSorted((a, b) => a.since - b.since);
  for (const edge of later) edge.firstSince = getOrAdd(firsts, identityOf(edge), () => edge.since);
  return mergePeriods([...earlier, ...later], (edge) => identityOf(edge) + JSON.stringify(sharedDetail(edge)));
}

/**
 * `relistedAt` is when the dataset's columns first differ from before the step, or FOREVER. Undefined if the checkpoints
 * do not reach back far enough, or do not tell the scopes apart. All edges must be derived then.
 */
export async function recentEdges(
  step: Step,
  views: Views,
  { group, view, relistedAt }: { group: Group; view: DatasetView; relistedAt: Micros },
  checkpoints: EdgeCheckpoints,
): Promise<RecentEdges | undefined> {
  const news = group.flatMap(({ key }) => step.edgeNews.get(key) ?? []);
  const since = least(
    news.flatMap(({ claims }) => [...claims.values()].map((change) => change.since)),
    relistedAt,
  );
  const reassessed = await reassess(step, views, group, since, relistedAt < FOREVER);
  if (!reassessed) return undefined;
  const { scopes, holding, replaced } = reassessed;
  const fresh = (await deriveEdges(views, view, holding))
    .filter(({ until }) => until > since)
    .map((edge) => overlap(edge, { since, until: FOREVER }));

  const writes = news.flatMap(({ rows }) => rows ?? []);
  const ids = unique([
    ...(await checkpointIdsOf(step, [...holding, ...replaced])),
    ...(await flatMapAll(writes, (write) => checkpoints.reachedByWrite(write.since, write.overwrites))),
  ]);
  const loaded = new Map(await mapAll(ids, async (id) => [id, await checkpoints.load(id)] as const));
  const earliest = least(
    writes.map((write) => write.since),
    since,
  );
  if ([...loaded.values()].some(({ horizon, scopes }) => horizon > earliest || scopes.length > 1)) return undefined;
  const scopeOf = new Map([...loaded].flatMap(([id, { scopes }]) => scopes.map((scope) => [id, scope])));
  const isOfOneScope = (edge: Edge): boolean =>
    edge.scopes.every((scope) => getOrAdd(scopeOf, checkpointIdOf(edge), () => scope) === scope);
  if (!fresh.every(isOfOneScope)) return undefined;

  const isReassessed = (checkpoint: Checkpoint): boolean => checkpoint.scopes.some((scope) => scopes.has(scope));
  const untouched = [...loaded.values()].filter((checkpoint) => !isReassessed(checkpoint));
  const stated = [
    ...untouched.flatMap((checkpoint) => checkpoint.stated),
    ...spliced([...loaded.values()].filter(isReassessed), fresh, since),
  ];
  return { loaded, stated, oldRows: await oldRowsOf(step, group, view, stated) };
}
