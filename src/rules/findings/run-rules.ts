// The rules that are about what runs report.
import { flatMapAll, least } from '../../base/collections.js';
import { count, listed } from '../../base/text.js';
import { formatTime, type Micros } from '../../base/time.js';
import { fingerprintOf } from '../../model/checks/fingerprint.js';
import { lengthOf } from '../../model/policy/durations.js';
import { listOf, type Rule } from '../../model/policy/format.js';
import { fits } from '../../model/policy/patterns.js';
import { isCertified } from '../../query/checks/checks.js';
import { jobsOf } from '../../query/lineage/neighbours.js';
import { type Asset, type Dataset, isA, type Reader } from '../../query/reader/reader.js';
import { lastWrittenAt, sqlAt } from '../../query/runs/record.js';
import { isBlocking, type Test, testName, testsOf } from '../../query/runs/tests.js';
import { type Volume, volumeOf } from '../../query/runs/volumes.js';
import { BUILT_IN } from '../policy/validate.js';
import { type Bench, breachOf, type Violation } from './violation.js';

/** When a dataset goes stale under a rule. Never, if no job writes it: nothing would say that it is fresh. */
export async function staleFrom(
  reader: Reader,
  dataset: Dataset,
  { freshness }: Rule,
): Promise<{ due: Micros; message: string } | undefined> {
  const [allowed, { name, since }] = [lengthOf(freshness ?? ''), dataset.state];
  if (allowed === undefined) return undefined;
  const written = await lastWrittenAt(reader, dataset);
  if (written === undefined && (await jobsOf(reader, dataset, 'UPSTREAM')).length === 0) return undefined;
  const past = written === undefined ? 'has never been written' : `was last written at ${formatTime(written)}`;
  return { due: (written ?? since) + allowed, message: `${name} ${past}, and must be every ${freshness}.` };
}

export async function stalenessOf(
  reader: Reader,
  dataset: Dataset,
  rule: Rule,
  now: Micros,
): ReturnType<typeof staleFrom> {
  const stale = await staleFrom(reader, dataset, rule);
  return stale && stale.due < now ? stale : undefined;
}

export function isOutOfBounds(
  { rowCount: { min = 0, max = Number.POSITIVE_INFINITY } = {} }: Rule,
  { rows }: Volume,
): boolean {
  return rows < min || rows > max;
}

async function miscounts({ reader }: Bench, asset: Dataset, rule: Rule): Promise<Violation[]> {
  const volume = await volumeOf(reader.records, asset.state);
  if (!volume || !isOutOfBounds(rule, volume)) return [];
  const { min = 0, max = 0 } = rule.rowCount ?? {};
  const bound = volume.rows < min ? `at least ${min.toLocaleString('en')}` : `at most ${max.toLocaleString('en')}`;
  const message = `${asset.state.name} got ${count(volume.rows, 'row')}, and needs ${bound}.`;
  return [{ ...breachOf(rule, 'ROW_COUNT'), asset, message, causedAt: volume.at }];
}

function isNamed(pattern: string, test: Test): boolean {
  return [testName(test), testName({ ...test, name: undefined }), test.type].some((name) => fits(pattern, name));
}

async function unmetTests({ reader }: Bench, asset: Dataset, rule: Rule): Promise<Violation[]> {
  const [tests, patterns] = [await testsOf(reader, asset), listOf(rule.requireTests)];
  // A test that only warns counts where a rule asks for it by name.
  const failed = tests.filter((test) =>
    patterns.some((pattern) => (pattern === '*' ? isBlocking(test) : !test.passed && isNamed(pattern, test))),
  );
  const missing = patterns.filter((pattern) => !tests.some((test) => isNamed(pattern, test)));
  const faults = [
    failed.length > 0 && `fails ${listed(failed.map(testName))}`,
    missing.length > 0 && (tests.length > 0 ? `has no test ${listed(missing)}` : 'has no test results'),
  ].filter(Boolean);
  if (faults.length === 0) return [];
  const causedAt = failed.length > 0 ? least(failed.map(({ at }) => at)) : undefined;
  return [{ ...breachOf(rule, 'TESTS'), asset, message: `${asset.state.name} ${faults.join(', and ')}.`, causedAt }];
}

async function uncertifiedSql({ reader }: Bench, asset: Asset, rule: Rule, environment: string): Promise<Violation[]> {
  return flatMapAll(isA('dataset', asset) ? await jobsOf(reader, asset, 'UPSTREAM') : [asset], async (job) => {
    const ran = await sqlAt(reader, job, job.moment.at);
    const fingerprint = ran && fingerprintOf(ran.sql);
    if (!fingerprint || (await isCertified(reader.records, fingerprint, environment))) return [];
    const message = `${job.state.name} runs SQL that is not certified for ${environment}.`;
    return [
      {
        ...breachOf(rule, 'UNCERTIFIED_SQL'),
        asset,
        about: `${job.state.name} ${fingerprint}`,
        message,
        causedAt: ran.at,
      },
    ];
  });
}

export async function runViolations(bench: Bench, asset: Asset, rule: Rule): Promise<Violation[]> {
  const uncertified = rule.certifiedFor ? await uncertifiedSql(bench, asset, rule, rule.certifiedFor) : [];
  if (!isA('dataset', asset)) return uncertified;
  const stale = await stalenessOf(bench.reader, asset, rule, bench.now);
  return [
    ...uncertified,
    ...(stale ? [{ ...breachOf(rule, 'STALE'), asset, message: stale.message, causedAt: stale.due }] : []),
    ...(rule.rowCount ? await miscounts(bench, asset, rule) : []),
    ...(rule.requireTests ? await unmetTests(bench, asset, rule) : []),
  ];
}

export async function oddVolume({ reader, policy }: Bench, asset: Dataset): Promise<Violation[]> {
  const volume = policy.reviews?.volume === false ? undefined : await volumeOf(reader.records, asset.state);
  if (volume?.usual === undefined) return [];
  const usual = Math.round(volume.usual).toLocaleString('en');
  const message = `${asset.state.name} got ${count(volume.rows, 'row')}, where ${usual} is usual.`;
  return [
    {
      rule: BUILT_IN.volume,
      kind: 'VOLUME',
      about: String(volume.at),
      severity: 'WARNING',
      asset,
      message,
      causedAt: volume.at,
    },
  ];
}
