import type DataLoader from 'dataloader';
import { by, flatMapAll, isDefined, mapAll, required } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import { ACTIVE, type Finding, type FindingStatus, isUnresolved, type Severity } from '../../model/findings/finding.js';
import type { FindingKind } from '../../model/generated.js';
import { addressOf } from '../../model/identity/platforms.js';
import { labelOf, namesOf } from '../../model/labels/labels.js';
import { type AssetRef, findAsset, findTarget } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import { countIn, type Listing, type Placed, wholeListing, wholeNumber } from '../../query/reader/pages.js';
import type { Asset, Dataset, Reader } from '../../query/reader/reader.js';
import type { Subject } from '../../store/documents/subjects.js';
import { statement } from '../../store/neo4j/statements.js';

const FILED = statement<{ key: string; numbers: number[] }>('rules/findings/filed');
const PAGE = statement<{ number: number }>('rules/findings/matching', 'rules/findings/page');
const COUNT = statement<{ count: number }>('rules/findings/matching', 'rules/findings/count');

export interface FindingFilter {
  statuses?: FindingStatus[] | null;
  severities?: Severity[] | null;
  kinds?: FindingKind[] | null;
  rule?: string | null;
  namespace?: string | null;
  asset?: AssetRef | null;
  owner?: string | null;
}

export function findingNumbered(reader: Reader, number: number): Promise<Finding | undefined> {
  return reader.findings.get(String(number));
}

function subjectsOf({ container }: Asset): string[] {
  return (container.kind === 'dataset' ? container.names : [container]).map(({ key }) => key);
}

/** The findings on a dataset or job that are unresolved, accepted or rejected, oldest first. */
export async function findingsOn(reader: Reader, asset: Asset): Promise<Finding[]> {
  const loader = reader.memo(
    'filed findings',
    (): DataLoader<string, number[] | undefined> =>
      loaderOf(
        async (keys) => new Map((await reader.cypher.run(FILED, { keys })).map((row) => [row.key, row.numbers])),
      ),
  );
  const numbers = await flatMapAll(subjectsOf(asset), async (key) => (await loader.load(key)) ?? []);
  const findings = await mapAll(numbers, (number) => findingNumbered(reader, number));
  return findings.filter(isDefined).sort(by(({ number }) => number));
}

export async function unresolvedFindingsOn(reader: Reader, asset: Asset): Promise<Finding[]> {
  return (await findingsOn(reader, asset)).filter(isUnresolved);
}

/** The open and acknowledged findings that follow from runs. A dataset's names list them, so its others need no read. */
export async function activeRunFindingsOn(reader: Reader, dataset: Dataset): Promise<Finding[]> {
  const subjects = await mapAll(subjectsOf(dataset), (key) => reader.records.get<Subject>(key));
  const numbers = subjects.flatMap((subject) => subject?.watchedFindings ?? []).sort((a, b) => a - b);
  const findings = await mapAll(numbers, (number) => findingNumbered(reader, number));
  return findings.filter(isDefined).filter(({ status }) => ACTIVE.includes(status));
}

/** The owners to tell. A column without an owner falls to the owners of its dataset. */
export function answerableFor(reader: Reader, asset: Asset | undefined): string[] {
  const own = namesOf(asset?.presentLabels ?? [], 'owner');
  return own.length > 0 || !asset ? own : namesOf(reader.admitted(asset.container.key).labels, 'owner');
}

export async function ownersOfFinding(reader: Reader, { target }: Finding): Promise<string[]> {
  return answerableFor(reader, await findTarget(reader, target, NOW));
}

/** Newest first. Without statuses, those that are open or acknowledged. */
export async function listFindings(reader: Reader, filter: FindingFilter): Promise<Listing<Finding>> {
  const { statuses, severities = null, kinds = null, rule, namespace, owner } = filter;
  const asset = filter.asset && (await findAsset(reader, filter.asset, NOW));
  const parameters = {
    statuses: statuses ?? ACTIVE,
    severities,
    kinds,
    rule: rule?.toLowerCase() ?? null,
    namespace: isDefined(namespace) ? addressOf(reader.naming.namespace(namespace)) : null,
    subjects: filter.asset ? (asset ? subjectsOf(asset) : []) : null,
    label: isDefined(owner) ? labelOf('owner', owner) : null,
    before: Number.MAX_SAFE_INTEGER,
  };
  const read = async (after: string | undefined, limit: number): Promise<Placed<Finding>[]> => {
    const before = after === undefined ? parameters.before : wholeNumber(after);
    return mapAll(await reader.cypher.run(PAGE, { ...parameters, before, limit }), async ({ number }) => [
      String(number),
      required(await findingNumbered(reader, number), 'a finding'),
    ]);
  };
  const column = asset?.state.kind === 'column' ? asset.state.name : undefined;
  if (!isDefined(owner) && column === undefined) {
    return { name: 'findings', read, count: () => countIn(reader.cypher.run(COUNT, parameters)) };
  }
  // Owners change without their findings, so they are not stored with them.
  return wholeListing('narrowed findings', async () =>
    flatMapAll(await read(undefined, 2 ** 31 - 1), async ([, finding]) => {
      const isOwned = !isDefined(owner) || (await ownersOfFinding(reader, finding)).includes(owner);
      return isOwned && (column === undefined || finding.target.column === column) ? [finding] : [];
    }),
  );
}
