import { checkEqual, checkSame } from '../checks.js';
import { HUB } from '../estate/events.js';
import { HUB_TAG } from '../estate/questions.js';
import { fullName } from '../servers/headwater.js';
import { roundsInTurn } from './paired.js';

/** A round is far shorter than a night, and one may be a fifth slower than the next. */
const ROUNDS_PER_NIGHT = 5;

const TAGGED = `query ($tag: String, $after: String) {
  columns(filter: { tag: $tag }, first: 10000, after: $after) {
    nodes { name dataset { name } }
    pageInfo { hasNextPage endCursor }
  }
}`;

async function taggedColumns(server, after) {
  const { nodes, pageInfo } = (await server.graphql(TAGGED, { tag: HUB_TAG, after })).data.columns;
  return nodes.map(fullName).concat(pageInfo.hasNextPage ? await taggedColumns(server, pageInfo.endCursor) : []);
}

/** Tags and untags the hub, knowing what should follow. */
export class HubTag {
  constructor(server, model) {
    const columns = model.tagged(model.column(HUB));
    this.server = server;
    this.columns = columns.map((column) => model.nameOf(column));
    this.tables = model.tablesOf(columns);
  }

  /** Gives the time that the mutation took. It is answered once the labels and the feed are committed. */
  async set(on) {
    const { ms, effect } = await this.server.command(on ? 'tagsAdd' : 'tagsRemove', [{ column: HUB }], HUB_TAG);
    const expected = { datasets: this.tables.length, columns: this.columns.length };
    checkEqual("The effect of the hub's tag", effect[on ? 'TAG_ADDED' : 'TAG_REMOVED'], expected);
    return ms;
  }

  async checkColumns(on) {
    checkSame('Tagged columns', await taggedColumns(this.server), on ? this.columns : []);
  }

  /** Also reads back every tagged column and every entry of the feed. */
  async setAndCheckAll(on) {
    const cursor = await this.server.latestCursor();
    await this.set(on);
    await this.checkColumns(on);
    const changes = (await this.server.changesAfter(cursor)).filter(({ kind }) => kind !== 'COMMAND');
    checkSame(
      'Entries of the feed',
      changes.map(({ kind, tag, asset }) => `${kind} ${tag} ${fullName(asset)}`),
      [...this.columns, ...this.tables].map((name) => `${on ? 'TAG_ADDED' : 'TAG_REMOVED'} ${HUB_TAG} ${name}`),
    );
  }
}

async function prepare({ server, model, bare }) {
  const hub = new HubTag(server, model);
  const key = await bare.keyOf(HUB);
  const round = async () => {
    const [tag, untag] = [await hub.set(true), await hub.set(false)];
    const write = await bare.run('write', { key, label: HUB_TAG });
    checkEqual('Columns of the bare write', write.answer, hub.columns.length);
    await bare.run('undo-write', { key });
    return { tag, untag, bare: write.ms };
  };

  for (const on of [true, false]) await hub.setAndCheckAll(on);
  await round();
  return { round, notes: { tag: `${hub.columns.length} columns` } };
}

export async function tagHub(trial) {
  const { rounds, seconds } = trial.options;
  const limits = { times: rounds * ROUNDS_PER_NIGHT, seconds, atLeast: rounds };
  const figures = await roundsInTurn(trial, prepare, limits);
  await new HubTag(trial.server, trial.model).checkColumns(false);
  return figures;
}
