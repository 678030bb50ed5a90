// What earlier imports have moved. It spares work, and keeps a later import from undoing what a steward has done since.
import { z } from 'zod';
import { InvalidInput } from '../../../src/base/errors.js';
import { readIfThere, writeWhole } from '../../../src/base/files.js';
import type { Client } from '../../../src/client/client.js';
import { emptySpan, type Span, withoutRefused } from './spans.js';

const FORMAT = 'headwater-marquez-import/1';
const SAVE_EVERY_MS = 5000;

const SPAN: z.ZodType<Span> = z.object({
  count: z.number(),
  hidden: z.number(),
  halves: z.lazy(() => z.tuple([SPAN, SPAN])).optional(),
});

const STATE = z.object({
  format: z.literal(FORMAT),
  marquez: z.string(),
  /** When Headwater recorded its newest change. Another store, or an older backup, has none of that time. */
  mark: z.string().nullable(),
  fromDatabase: z.boolean(),
  events: SPAN,
  named: z.record(z.string(), z.number()),
  namedByRebuilt: z.record(z.string(), z.number()),
  /** The events that were made from Marquez's catalog, and how many it was hiding when that was last finished. */
  rebuilt: z.record(z.string(), z.object({ digest: z.string().nullable(), at: z.number() })),
  hiddenWhenRebuilt: z.number(),
  /** The digest of each tag, owner and description that was dealt with. */
  declared: z.record(z.string(), z.string()),
});

export type State = z.infer<typeof STATE>;

function parse(text: string, path: string): State {
  try {
    return STATE.parse(JSON.parse(text));
  } catch {
    throw new InvalidInput(`${path} is not the state of an import from Marquez. Name another file with --state.`);
  }
}

async function newestChange(client: Client, filter: object = {}): Promise<string | null> {
  const { audit } = await client.graphql<{ audit: { nodes: { recordedAt: string }[] } }>(
    'query Mark($filter: ChangeFilter) { audit(filter: $filter, newestFirst: true, first: 1) { nodes { recordedAt } } }',
    { filter },
  );
  return audit.nodes[0]?.recordedAt ?? null;
}

export class Progress {
  private savedAt = Date.now();

  private constructor(
    readonly state: State,
    private readonly path: string,
    private readonly client: Client,
  ) {}

  static async open(
    path: string,
    client: Client,
    { marquez, fromDatabase }: Pick<State, 'marquez' | 'fromDatabase'>,
    warn: (message: string) => void,
  ): Promise<Progress> {
    const text = await readIfThere(path);
    let earlier = text?.trim() ? parse(text, path) : undefined;
    if (earlier?.mark && earlier.marquez !== marquez) {
      throw new InvalidInput(
        `${path} is the state of an import from ${earlier.marquez}. Name another file with --state.`,
      );
    }
    if (earlier?.mark && !(await newestChange(client, { since: earlier.mark, until: earlier.mark }))) {
      warn('This store lacks what the file says was moved, so the import starts again.');
      earlier = undefined;
    }
    if (earlier?.mark && earlier.fromDatabase && !fromDatabase) {
      throw new InvalidInput(
        `The import in ${path} used --database. Give it again, or job and dataset events would be doubled.`,
      );
    }
    const blank = {
      mark: null,
      events: emptySpan(),
      named: {},
      namedByRebuilt: {},
      rebuilt: {},
      hiddenWhenRebuilt: 0,
      declared: {},
    };
    const state: State = { ...blank, ...(earlier?.mark && earlier), format: FORMAT, marquez, fromDatabase };
    if (earlier?.fromDatabase !== fromDatabase) state.events = emptySpan();
    const progress = new Progress(state, path, client);
    // A file that cannot be written should stop the import now, not after an hour.
    await progress.save();
    return progress;
  }

  async save(): Promise<void> {
    const { state } = this;
    state.mark = await newestChange(this.client);
    await writeWhole(this.path, `${JSON.stringify({ ...state, events: withoutRefused(state.events) })}\n`);
    this.savedAt = Date.now();
  }

  async saveNowAndThen(): Promise<void> {
    if (Date.now() - this.savedAt >= SAVE_EVERY_MS) await this.save();
  }
}
