// What earlier imports have moved. It spares work, and keeps a later import from undoing what a steward has done since.

import { emptySpan, withoutRefused } from '../../../ingestors/connectors/marquez/spans.js';
import { FORMAT, STATE, type State } from '../../../ingestors/connectors/marquez/state.js';
import { InvalidInput } from '../../base/errors.js';
import { readIfThere, writeAtomically } from '../../base/files.js';
import type { Client } from '../../client/client.js';
import type { ChangeFilter } from '../../client/generated.js';

const SAVE_EVERY_MS = 5000;

function parse(text: string, path: string): State {
  try {
    return STATE.parse(JSON.parse(text));
  } catch {
    throw new InvalidInput(`${path} is not the state of an import from Marquez. Name another file with --state.`);
  }
}

async function newestChange(client: Client, filter: ChangeFilter = {}): Promise<string | null> {
  const { audit } = await client.graphql(
    'query Mark($filter: ChangeFilter) { audit(filter: $filter, newestFirst: true, first: 1) { nodes { recordedAt } } }',
    { filter },
  );
  return audit.nodes[0]?.recordedAt ?? null;
}

export class StateFile {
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
  ): Promise<StateFile> {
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
    const file = new StateFile(state, path, client);
    // A file that cannot be written should stop the import now, not after an hour.
    await file.save();
    return file;
  }

  async save(): Promise<void> {
    const { state } = this;
    state.mark = await newestChange(this.client);
    await writeAtomically(this.path, `${JSON.stringify({ ...state, events: withoutRefused(state.events) })}\n`);
    this.savedAt = Date.now();
  }

  async saveNowAndThen(): Promise<void> {
    if (Date.now() - this.savedAt >= SAVE_EVERY_MS) await this.save();
  }
}
