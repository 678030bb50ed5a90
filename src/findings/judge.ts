// Compares what is wrong now with the findings that stand.
import type { Target } from '../commands/command.js';
import { by, chunks, flatMapAll, groupBy, indexBy, mapAll, unique, uniqueBy } from '../common/collections.js';
import type { Micros } from '../common/time.js';
import { canonical } from '../facts/content.js';
import { datasetKeyOf } from '../graph/state.js';
import type { Step } from '../graph/step.js';
import { targetOf } from '../lineage/path.js';
import { holderOf, namesOfHolder, rulesFor } from '../policy/selection.js';
import { BUILT_IN } from '../policy/validate.js';
import { policyAt } from '../policy/versions.js';
import { findAsset, findTarget, isLiveThen } from '../reading/find.js';
import { NOW } from '../reading/moment.js';
import { type Asset, isA, type Reader } from '../reading/reader.js';
import { breakages } from './breaking.js';
import { docketOf } from './docket.js';
import {
  blankRegister,
  type Finding,
  isAmong,
  isStanding,
  REGISTER_KEY,
  RUN_KINDS,
  type Sighting,
  waivedUntil,
} from './finding.js';
import { graphViolations } from './graph-rules.js';
import { findingsOn } from './read.js';
import { detected, isConfirmed, isUnclassified, suspicion } from './reviews.js';
import { oddVolume, runViolations } from './run-rules.js';
import type { Touched } from './touched.js';
import type { Bench, Violation } from './violation.js';

const ASSETS_AT_ONCE = 2000;

/** How the findings must change. */
export interface Judgement {
  opened: Sighting[];
  revised: Sighting[];
  resolved: number[];
  /** Their waivers have run out. */
  expired: number[];
}

export interface Hearing {
  now: Micros;
  /** A new one each time. It must see the step's documents. */
  reader(): Reader;
  /** For a change that has not run yet. */
  ignoresRuns?: boolean;
}

function identityOf({ rule, kind, about }: Pick<Sighting, 'rule' | 'kind' | 'about'>): string {
  return `${rule} ${kind} ${about}`;
}

/** Under the dataset's oldest name, which gives it its key. */
function filedAs(asset: Asset): Target {
  const [{ namespace, name } = asset.holder] = namesOfHolder(asset.holder);
  return { ...targetOf(asset), namespace, name };
}

function differs(finding: Finding, { severity, runbook, message, uncertain, asset }: Violation): boolean {
  const said = { severity, runbook, message, uncertain, target: filedAs(asset) };
  return canonical({ ...finding, ...said }) !== canonical(finding);
}

/** Putting a type or a name back is a breaking change too, but it is the cure. */
function reverts({ change }: Violation, { change: earlier }: Finding): boolean {
  if (!change || !earlier || canonical(change.dataset) !== canonical(earlier.dataset)) return false;
  const [is, was] = [change.drift, earlier.drift];
  const isSameColumn = is.column === (was.renamed ?? was.column);
  return is.kind === was.kind && isSameColumn && is.after === was.before && is.before === was.after;
}

class Judge {
  readonly judgement: Judgement = { opened: [], revised: [], resolved: [], expired: [] };

  constructor(
    private readonly hearing: Hearing,
    private readonly newest: number,
  ) {}

  /** `news` are the violations that only this commit could tell of. */
  async hear(bench: Bench, asset: Asset, news: readonly Violation[]): Promise<Judgement> {
    const filed = (await findingsOn(bench.reader, asset)).filter(
      (one) => !this.hearing.ignoresRuns || !isAmong(RUN_KINDS, one),
    );
    const [standing, known] = [filed.filter(isStanding), new Set(filed.map(identityOf))];
    const lasting = await flatMapAll(standing, (finding) => this.reexamine(bench, asset, finding));
    const harms = news.filter((violation) => !standing.some((finding) => reverts(violation, finding)));
    const violations = indexBy([...lasting, ...harms, ...(await this.violationsOf(bench, asset))], identityOf);

    // A merge can leave two findings of one thing.
    const kept = uniqueBy(
      standing.filter((finding) => violations.has(identityOf(finding))),
      identityOf,
    );
    const changed = kept.filter((finding) => differs(finding, violations.get(identityOf(finding)) as Violation));
    const fresh = [...violations.values()].filter((violation) => !known.has(identityOf(violation)));
    return {
      opened: await mapAll(fresh, (violation) => this.sighting(violation)),
      revised: await mapAll(changed, (finding) =>
        this.sighting(violations.get(identityOf(finding)) as Violation, finding),
      ),
      resolved: standing.filter((finding) => !kept.includes(finding)).map(({ number }) => number),
      expired: kept.filter((finding) => (waivedUntil(finding) ?? Infinity) <= bench.now).map(({ number }) => number),
    };
  }

  add(judgements: readonly Judgement[]): void {
    const { opened, revised, resolved, expired } = this.judgement;
    const inOrder = by<Sighting>(
      ({ target }) => target.name,
      ({ target }) => target.column ?? '',
      identityOf,
    );
    for (const sighting of judgements.flatMap((one) => one.opened).sort(inOrder)) {
      opened.push({ ...sighting, number: this.newest + opened.length + 1 });
    }
    for (const one of judgements) {
      for (const sighting of one.revised) revised.push(sighting);
      for (const number of one.resolved) resolved.push(number);
      for (const number of one.expired) expired.push(number);
    }
  }

  private async violationsOf(bench: Bench, asset: Asset): Promise<Violation[]> {
    if (!isLiveThen(asset) || !isConfirmed(asset)) return [];
    const rules = rulesFor(bench.policy, holderOf(asset));
    const ofGraph = await flatMapAll(rules, (rule) => graphViolations(bench, asset, rule));
    if (this.hearing.ignoresRuns) return ofGraph;
    const ofRuns = await flatMapAll(rules, (rule) => runViolations(bench, asset, rule));
    return [...ofGraph, ...ofRuns, ...(isA('dataset', asset) ? await oddVolume(bench, asset) : [])];
  }

  /** For the kinds that open on news: whether the cause is still there. */
  private async reexamine(bench: Bench, holder: Asset, finding: Finding): Promise<Violation[]> {
    const { reader } = bench;
    const { kind, rule, change, target } = finding;
    if (change) {
      const changed = await findAsset(reader, { dataset: change.dataset }, NOW);
      const broken = changed ? await breakages(bench, [{ ...change.drift, dataset: changed.key }]) : [];
      return broken.filter((violation) => violation.asset.key === holder.key && violation.rule === rule);
    }
    const asset = kind === 'PERSONAL_DATA' ? await findTarget(reader, target, NOW) : undefined;
    if (!asset || rule !== BUILT_IN.scanner) return asset ? suspicion(bench, asset) : [];
    const { about, severity, message } = finding;
    return isUnclassified(bench, asset) ? [{ rule, kind, about, severity, message, asset }] : [];
  }

  private async sighting({ asset, evidence, causedAt, ...said }: Violation, earlier?: Finding): Promise<Sighting> {
    const { now } = this.hearing;
    const shown = await evidence?.();
    return {
      ...said,
      number: earlier?.number ?? 0,
      target: filedAs(asset),
      path: shown?.path ?? [targetOf(asset)],
      causedAt: earlier?.causedAt ?? Math.min(shown?.causedAt ?? causedAt ?? now, now),
    };
  }
}

async function newsIn(bench: Bench, { suspects, detections, drift }: Touched): Promise<Violation[]> {
  const { reader } = bench;
  return [
    ...(await flatMapAll(await reader.all(unique(suspects), NOW), (column) => suspicion(bench, column))),
    ...(await flatMapAll(detections, async (detection) => {
      const asset = await findTarget(reader, detection.target, NOW);
      return asset ? detected(bench, asset, detection) : [];
    })),
    ...(await breakages(bench, drift)),
  ];
}

/** Changes nothing. What it returns is journalled, so that a replay need not judge again. */
export async function judge(step: Step, touched: Touched, hearing: Hearing): Promise<Judgement> {
  const [policy, register] = await Promise.all([policyAt(step), step.records.open(REGISTER_KEY, blankRegister)]);
  const benchOf = (): Bench => ({ reader: hearing.reader(), policy, now: hearing.now });
  const hasNews = touched.suspects.length + touched.detections.length + touched.drift.length > 0;
  const news = groupBy(hasNews ? await newsIn(benchOf(), touched) : [], ({ asset }) => datasetKeyOf(asset.key));
  const court = new Judge(hearing, register.newest);
  for (const keys of chunks(
    unique([...news.keys(), ...(await docketOf(step, policy, touched, register))]),
    ASSETS_AT_ONCE,
  )) {
    const bench = benchOf();
    court.add(
      await mapAll(await bench.reader.all(keys, NOW), (asset) => court.hear(bench, asset, news.get(asset.key) ?? [])),
    );
  }
  return court.judgement;
}
