// Finds what only the passing of time changes: a dataset gone stale, and a waiver that has run out.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { chunks, flatMapAll, isDefined, least, mapAll } from '../../base/collections.js';
import { messageOf, Unavailable } from '../../base/errors.js';
import { type Micros, now } from '../../base/time.js';
import type { DatasetState } from '../../model/graph/state.js';
import { allSelectorTargets } from '../../query/policy/selector-targets.js';
import { policyAt, policyVersions } from '../../query/policy/versions.js';
import { findTarget } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Reader } from '../../query/reader/reader.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import { statement } from '../../store/neo4j/statements.js';
import { rulesFor } from '../policy/selection.js';
import { type Rule, requirementsOf } from '../requirements/index.js';
import { deadlinesOf } from './breaches.js';
import { findingNumbered, unresolvedFindingsOn } from './read.js';

const EXPIRED = statement<{ number: number }>('rules/findings/expired');
const DATASETS_AT_ONCE = 1000;

interface Dependencies {
  heads: HeadWatcher;
  reader: () => Reader;
  /** Judges these datasets and jobs in a commit. */
  evaluate: (keys: string[]) => Promise<void>;
  log: Logger;
}

interface Watched {
  rules: Rule[];
  /** It cannot go stale before then, since writes only put that off. If infinite, it waits for the next fact. */
  due: Micros;
}

const isTimed = (rule: Rule): boolean => requirementsOf(rule, 'time').length > 0;

const NOTHING_SEEN = { facts: -1, policy: 0, twice: false };

/** It only reads until something is due, so an idle server writes nothing. */
export class Clock {
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;
  private watched = new Map<string, Watched>();
  private seen = NOTHING_SEEN;

  constructor(
    private readonly dependencies: Dependencies,
    private readonly milliseconds: number,
  ) {
    this.running = this.run();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.closing;
    let lastFault: string | undefined;
    while (await sleep(this.milliseconds, true, { signal }).catch(() => false)) {
      try {
        if (!this.dependencies.heads.head.rebuild) await this.tick();
        lastFault = undefined;
      } catch (error) {
        const isNews = messageOf(error) !== lastFault && !(error instanceof Unavailable);
        if (isNews && !signal.aborted) this.dependencies.log.error(error, 'Could not look for stale datasets.');
        // What was due must be found again.
        [lastFault, this.seen] = [messageOf(error), NOTHING_SEEN];
      }
    }
  }

  private async tick(): Promise<void> {
    const reader = this.dependencies.reader();
    await this.survey(reader);
    const expired = await mapAll(await reader.cypher.run(EXPIRED, { now: now() }), async ({ number }) => {
      const finding = await findingNumbered(reader, number);
      return finding && (await findTarget(reader, { ...finding.target, column: undefined }, NOW))?.key;
    });
    const keys = expired.filter(isDefined);
    const due = [...this.watched].filter(([, watched]) => watched.due < now());
    for (const some of chunks(due, DATASETS_AT_ONCE)) {
      const fresh = this.dependencies.reader();
      keys.push(
        ...(
          await mapAll(some, async ([key, watched]) => ((await this.isNewlyStale(fresh, key, watched)) ? [key] : []))
        ).flat(),
      );
    }
    if (keys.length > 0) await this.dependencies.evaluate(keys);
  }

  /** Lists the datasets that have a rule with a deadline, if any fact has come since it last did. */
  private async survey(reader: Reader): Promise<void> {
    const { facts } = this.dependencies.heads.head;
    // A commit becomes visible piece by piece, so only a second survey is sure to have seen the last one whole.
    const isSecond = facts === this.seen.facts;
    if (isSecond && this.seen.twice) return;
    const [policy, { length: version }] = [await policyAt(reader), await policyVersions(reader)];
    const holders = policy.rules?.some(isTimed) ? await allSelectorTargets(reader.cypher) : [];
    const before = version === this.seen.policy ? this.watched : undefined;
    this.watched = new Map();
    for (const holder of holders.filter(({ live }) => live)) {
      const [rules, known] = [rulesFor(policy, holder).filter(isTimed), before?.get(holder.key)];
      const isSame =
        known &&
        Number.isFinite(known.due) &&
        known.rules.map(({ name }) => name).join() === rules.map(({ name }) => name).join();
      if (rules.length > 0) this.watched.set(holder.key, isSame ? known : { rules, due: 0 });
    }
    this.seen = { facts, policy: version, twice: isSecond };
  }

  private async isNewlyStale(reader: Reader, key: string, watched: Watched): Promise<boolean> {
    const dataset = await reader.find<DatasetState>(key, NOW);
    if (!dataset) return false;
    const findings = await unresolvedFindingsOn(reader, dataset);
    const deadlines = await flatMapAll(watched.rules, async (rule) =>
      (await deadlinesOf(reader, dataset, rule)).map(({ due, kind }) => ({
        due,
        isKnown: findings.some((finding) => finding.rule === rule.name && finding.kind === kind),
      })),
    );
    const due = least(deadlines.filter(({ isKnown }) => !isKnown).map((deadline) => deadline.due));
    // A write may close one rule's finding, and that rule then falls due before the others.
    watched.due = deadlines.some(({ isKnown }) => isKnown) && Number.isFinite(due) ? 0 : due;
    return due < now();
  }
}
