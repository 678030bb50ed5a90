// The functions and procedures that snapshots have shown, by namespace and time.
import { by, flatMapAll, groupBy, isDefined, mapAll } from '../../base/collections.js';
import { keyOf } from '../../base/digest.js';
import { endOf, FIRST_STAMP, LAST_STAMP, type Stamp, startOf, timeOf } from '../../base/stamp.js';
import { Content } from '../../model/facts/content.js';
import type { ListedRoutine, Snapshot } from '../../model/facts/reports.js';
import type { SqlRoutine } from '../../model/facts/sql.js';
import type { Cause } from '../../model/feed/cause.js';
import { addressOf } from '../../model/identity/platforms.js';
import { fold } from '../../model/schemas/spellings.js';
import { Timeline, timelineKey } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import { type RunRange, reparseRuns } from './reparse.js';

/** A call that may mean more routines than this stays a gap. */
const MOST_CANDIDATES = 100;

/** All snapshots count as one source, so the newest definition stands. */
const SOURCE = ':routines';
const [DEFINED, LISTED] = ['definition', '~listed'];

/** The routines of one namespace. All names in this file are in lower case. */
interface Catalog {
  names: string[];
  /** The prefixes that a snapshot has listed in full. Each has a timeline of such snapshots. */
  prefixes: string[];
}

/** The routines of one namespace whose names have the same last part, and the jobs that call any such name. */
interface Namesakes {
  names: string[];
  callers: string[];
}

/** The range of time in which runs would now see another definition of a routine. */
type RoutineChange = Pick<RunRange, 'from' | 'before'> & { name: string };

const lastPartOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** True if a call may mean a routine. Either name may have more parts than the other. */
function mayMean(call: string, name: string): boolean {
  const [one, other] = [`.${fold(call)}`, `.${fold(name)}`];
  return one.endsWith(other) || other.endsWith(one);
}

/** Undefined if any overload lacks its definition, since a call of it would be followed through another's body. */
function definitionOf(overloads: readonly ListedRoutine[]): Content<SqlRoutine[]> | undefined {
  const defined = overloads.filter((routine): routine is SqlRoutine => routine.definition !== undefined);
  if (defined.length < overloads.length) return undefined;
  return new Content(defined.sort(by(({ definition }) => definition)));
}

export class Routines {
  private readonly address: string;

  /** The caller has applied the naming rules to the namespace. */
  constructor(
    private readonly step: Step,
    namespace: string,
  ) {
    this.address = addressOf(namespace);
  }

  /** For each routine that a call may mean at a stamp, its name and the digest of its overloads. */
  async meantBy(call: string, at: Stamp): Promise<{ name: string; digest: string }[]> {
    const names = (await this.namesakes(call)).names.filter((name) => mayMean(call, name));
    const found = await mapAll(names.length > MOST_CANDIDATES ? [] : names, async (name) => {
      const digest = await this.definitionAt(name, endOf(timeOf(at)));
      return digest === undefined ? undefined : { name, digest };
    });
    return found.filter(isDefined);
  }

  /** Remembers a job, in case a routine that it calls is defined late. */
  async watch(call: string, job: string): Promise<void> {
    const namesakes = await this.namesakes(call);
    if (namesakes.callers.includes(job)) return;
    namesakes.callers.push(job);
    this.step.records.put(this.namesakesKey(call), namesakes);
  }

  /** The keys of the jobs whose SQL may call a routine that these overloads would change. */
  async callersOfChanged(listed: readonly ListedRoutine[]): Promise<string[]> {
    const byName = groupBy(listed, ({ name }) => fold(name));
    return flatMapAll(byName, async ([name, overloads]) => {
      const digest = definitionOf(overloads)?.digest;
      const isChanged = digest !== undefined && digest !== (await this.definitionAt(name, LAST_STAMP));
      return isChanged ? (await this.namesakes(name)).callers : [];
    });
  }

  async take(stamp: Stamp, { listed, completePrefix }: NonNullable<Snapshot['routines']>, cause: Cause): Promise<void> {
    const overloads = groupBy(listed, ({ name }) => fold(name));
    const catalog = await this.catalog();
    await this.step.records.preload(
      [...overloads.keys()].flatMap((name) => [this.namesakesKey(name), timelineKey(SOURCE, this.key('name', name))]),
    );
    const changes: RoutineChange[] = [];
    for (const [name, versions] of overloads) {
      await this.enter(name, catalog);
      changes.push(...(await this.define(name, stamp, definitionOf(versions))));
    }
    if (completePrefix !== undefined) {
      const prefix = fold(completePrefix);
      const gone = catalog.names.filter((name) => name.startsWith(prefix) && !overloads.has(name));
      changes.push(...(await flatMapAll(gone, (name) => this.removal(name, stamp))));
      await this.listInFull(prefix, stamp, catalog);
    }
    const ranges = await flatMapAll(changes, async ({ name, ...range }) =>
      (await this.namesakes(name)).callers.map((job) => ({ ...range, job, cause })),
    );
    await reparseRuns(this.step, ranges);
  }

  /** The first definition also holds for earlier times, since a scan most often follows the run that it explains. */
  private async definitionAt(name: string, at: Stamp): Promise<string | undefined> {
    const changes = (await this.timeline('name', name)).changes(DEFINED);
    const current = changes.findLast(({ stamp }) => stamp <= at);
    if (!current) return changes[0]?.value;
    return (await this.isRemoved(name, at)) ? undefined : current.value;
  }

  /** True if a complete snapshot has come since the last one that listed the routine. */
  private async isRemoved(name: string, at: Stamp): Promise<boolean> {
    const listed = await (await this.timeline('name', name)).last(LISTED, at);
    const scopes = (await this.catalog()).prefixes.filter((prefix) => name.startsWith(prefix));
    const listings = await mapAll(scopes, async (prefix) => (await this.timeline('prefix', prefix)).last(LISTED, at));
    return listed !== undefined && listings.some((listing) => listing !== undefined && listing.stamp > listed.stamp);
  }

  private async define(name: string, stamp: Stamp, definition: Content | undefined): Promise<RoutineChange[]> {
    const timeline = await this.timeline('name', name);
    const digest = definition && this.step.contents.add(definition);
    const [before, first] = [await this.definitionAt(name, stamp), timeline.changes(DEFINED)[0]];
    await timeline.set(stamp, { [LISTED]: '', ...(digest && { [DEFINED]: digest }) });
    const isFirst = digest !== undefined && (!first || stamp < first.stamp);
    if (!isFirst && before === (await this.definitionAt(name, stamp))) return [];
    const next = await timeline.next(DEFINED, stamp);
    return [{ name, from: isFirst ? FIRST_STAMP : startOf(timeOf(stamp)), before: next?.stamp ?? LAST_STAMP }];
  }

  private async removal(name: string, stamp: Stamp): Promise<RoutineChange[]> {
    if (await this.isRemoved(name, stamp)) return [];
    const next = await (await this.timeline('name', name)).next(LISTED, stamp);
    return [{ name, from: startOf(timeOf(stamp)), before: next?.stamp ?? LAST_STAMP }];
  }

  private async enter(name: string, catalog: Catalog): Promise<void> {
    const namesakes = await this.namesakes(name);
    if (namesakes.names.includes(name)) return;
    namesakes.names = [...namesakes.names, name].sort();
    catalog.names.push(name);
    this.step.records.put(this.namesakesKey(name), namesakes);
    this.step.records.put(this.key('catalog'), catalog);
  }

  private async listInFull(prefix: string, stamp: Stamp, catalog: Catalog): Promise<void> {
    await (await this.timeline('prefix', prefix)).set(stamp, { [LISTED]: '' });
    if (catalog.prefixes.includes(prefix)) return;
    catalog.prefixes.push(prefix);
    this.step.records.put(this.key('catalog'), catalog);
  }

  private key(...parts: string[]): string {
    return keyOf('routines', this.address, ...parts);
  }

  private namesakesKey(name: string): string {
    return this.key('last part', lastPartOf(fold(name)));
  }

  private namesakes(name: string): Promise<Namesakes> {
    return this.step.records.open<Namesakes>(this.namesakesKey(name), () => ({ names: [], callers: [] }));
  }

  private catalog(): Promise<Catalog> {
    return this.step.records.open<Catalog>(this.key('catalog'), () => ({ names: [], prefixes: [] }));
  }

  private timeline(kind: 'name' | 'prefix', text: string): Promise<Timeline> {
    return Timeline.open(this.step, SOURCE, this.key(kind, text));
  }
}
