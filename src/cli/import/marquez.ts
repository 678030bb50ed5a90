import { MarquezApi } from '../../../ingestors/connectors/marquez/api.js';
import { readCatalog } from '../../../ingestors/connectors/marquez/catalog.js';
import { databaseLog } from '../../../ingestors/connectors/marquez/database.js';
import { ALL_TIME, apiLog, type EventLog } from '../../../ingestors/connectors/marquez/event-log.js';
import { describe, jobFinder, keyOf, type Named, subjectsIn } from '../../../ingestors/connectors/marquez/names.js';
import { eventOf, rebuildEvents, remember } from '../../../ingestors/connectors/marquez/rebuild.js';
import { catchUp, total } from '../../../ingestors/connectors/marquez/spans.js';
import { by } from '../../base/collections.js';
import { type JsonObject, textAt } from '../../base/json.js';
import { count } from '../../base/text.js';
import { type Micros, parseTime } from '../../base/time.js';
import type { Client } from '../../client/client.js';
import { type Totals, Upload, type UploadOptions } from '../../client/upload.js';
import { type FileRecord, recordOf } from '../../model/files/entries.js';
import type { ImportContext } from './context.js';
import { dropOf, findDeleted, retire } from './deleted.js';
import { moveDescriptions } from './descriptions.js';
import { moveLabels } from './labels.js';
import { checkRoles } from './requests.js';
import { StateFile } from './state-file.js';

export interface ImportOptions extends Pick<UploadOptions, 'onProblem'> {
  url: string;
  apiKey?: string | undefined;
  /** The URL of Marquez's PostgreSQL, to read the events from. */
  database?: string | undefined;
  stateFile: string;
  removeDeleted?: boolean | undefined;
  /** Waits until the server has parsed the SQL of the events. */
  awaitParses: () => Promise<void>;
}

/** What this import has done, besides sending events. */
export interface Moved {
  tags: number;
  owners: number;
  descriptions: number;
  removed: number;
}

const timeOf = (event: JsonObject): Micros => parseTime(textAt(event, 'eventTime') ?? '') ?? 0;

function note(named: Named, events: JsonObject[]): void {
  for (const event of events) {
    for (const key of subjectsIn(event).map(keyOf)) named[key] = Math.max(named[key] ?? 0, timeOf(event));
  }
}

function whereOf(event: JsonObject): string {
  const [subject] = subjectsIn(event);
  return `${subject ? describe(subject) : 'an event'} at ${textAt(event, 'eventTime')}`;
}

/** One import. It can be stopped anywhere, since the state never claims more than Headwater has acknowledged. */
export class MarquezImport {
  readonly totals: Totals;
  private readonly api: MarquezApi;
  private readonly upload: Upload;

  constructor(
    private readonly client: Client,
    private readonly options: ImportOptions,
  ) {
    this.api = new MarquezApi(options.url, options.apiKey);
    this.upload = new Upload(client, options);
    this.totals = this.upload.totals;
  }

  async run(): Promise<Moved> {
    const { api, client } = this;
    const { database, stateFile } = this.options;
    await checkRoles(client);
    // This request shows that the URL is Marquez's, before any file is written.
    await apiLog(api).count({ since: 0, until: 1 });
    const table = database === undefined ? undefined : await databaseLog(database);
    try {
      const source = { marquez: api.url, fromDatabase: table !== undefined };
      const file = await StateFile.open(stateFile, client, source, (message) => this.warn(stateFile, message));
      const moved = await this.move(table ?? apiLog(api), file).catch(async (error: unknown) => {
        await file.save().catch(() => {});
        throw error;
      });
      await file.save();
      return moved;
    } finally {
      await table?.close();
    }
  }

  private async move(log: EventLog, file: StateFile): Promise<Moved> {
    const { api, client, warn, fail } = this;
    const { state } = file;
    // Marquez goes on taking events, so they are moved both before and after its lists are read. An asset that was
    // named before and is not listed was deleted, and a listed asset must be in Headwater before it can be tagged.
    await this.moveEvents(log, file);
    const named = { ...state.named };
    const catalog = await readCatalog(api, warn);
    await this.moveEvents(log, file);

    const findJob = jobFinder(state.named);
    const subjectOfJob: ImportContext['subjectOfJob'] = (job) =>
      findJob(job)[0] ?? { kind: 'job', namespace: job.namespace, name: job.name };
    const context: ImportContext = { api, client, catalog, state, subjectOfJob, warn, fail };
    await this.moveRebuilt(log, context);
    await file.save();
    // Until a job's SQL is parsed, a hashed column can look like a copy. A tag would flow to it and show in the feed.
    await this.options.awaitParses();
    return {
      tags: await moveLabels(context, 'tags'),
      owners: await moveLabels(context, 'owners'),
      descriptions: await moveDescriptions(context),
      removed: await this.moveDeletions(context, named),
    };
  }

  private moveEvents(log: EventLog, file: StateFile): Promise<void> {
    const { events: span, named } = file.state;
    return catchUp(log, span, ALL_TIME, async (events) => {
      await file.saveNowAndThen();
      note(named, events);
      return this.send(events);
    });
  }

  private async moveRebuilt(log: EventLog, { api, catalog, state }: ImportContext): Promise<void> {
    const events = await rebuildEvents(api, log, catalog, state, this.warn);
    const hidden = total(state.events, 'hidden');
    if (hidden > state.hiddenWhenRebuilt) {
      this.warn(
        api.url,
        `The API leaves out ${count(hidden - state.hiddenWhenRebuilt, 'job or dataset event')}. Rebuilt ${events.length} from ` +
          'the versions that it shows, which lack repeats and earlier states of jobs. --database moves them exactly.',
      );
    }
    note(state.namedByRebuilt, events.map(eventOf));
    if (!(await this.send(events.map(eventOf)))) return;
    for (const event of events) remember(state, event);
    state.hiddenWhenRebuilt = hidden;
  }

  private async moveDeletions(context: ImportContext, named: Named): Promise<number> {
    for (const [key, at] of Object.entries(context.state.namedByRebuilt)) named[key] = Math.max(named[key] ?? 0, at);
    let removed = 0;
    for (const item of await findDeleted(context, named)) {
      if (!this.options.removeDeleted) {
        this.warn(
          describe(item.subject),
          'Marquez has its events but no longer lists it. --remove-deleted removes it here too.',
        );
      } else if (await (item.subject.kind === 'job' ? retire(context, item) : this.send([dropOf(item)]))) removed++;
    }
    return removed;
  }

  /** Oldest first, so that the change feed is in order. Returns whether Headwater took them all. */
  private async send(events: JsonObject[]): Promise<boolean> {
    async function* records(): AsyncGenerator<FileRecord> {
      for (const event of events.toSorted(by(timeOf))) yield recordOf('event', whereOf(event), event);
    }
    const { errors } = this.totals;
    await this.upload.send(records());
    return this.totals.errors === errors;
  }

  private readonly warn = (where: string, message: string): void => {
    this.totals.warnings++;
    this.options.onProblem('warning', where, message);
  };

  private readonly fail = (where: string, message: string): void => {
    this.totals.errors++;
    this.options.onProblem('error', where, message);
  };
}
