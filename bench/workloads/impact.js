import { checkEqual, checkSame } from '../checks.js';
import { HUB } from '../estate/events.js';
import { fullName } from '../servers/headwater.js';
import { capped, repeat } from '../timing.js';
import { roundsInTurn } from './paired.js';

const PAGE = 50;
const WARM_UP = { times: 10, seconds: 10, atLeast: 2 };
const TIMED = { times: 15, seconds: 20, atLeast: 3 };

const IMPACT = `query ($column: ColumnRef!, $first: Int) {
  impact(of: { column: $column }) {
    columns(first: $first) { totalCount nodes { depth column { name dataset { name } } } }
    datasets { totalCount }
    jobs { totalCount }
    owners
  }
}`;

/** Gives a check of the answer, and the number of columns that the hub reaches. */
function expectation({ model, tablesByOwner }) {
  const depths = model.impact(model.column(HUB));
  // Each table that is reached has one job, whose edges were crossed.
  const tables = new Set(model.tablesOf([...depths.keys()]));
  // A table without a declared owner has those of all its columns, reached or not.
  const owners = [...model.owned(tablesByOwner)]
    .filter(([, columns]) => model.tablesOf(columns).some((table) => tables.has(table)))
    .map(([owner]) => owner);
  const nearest = [...depths.values()].sort((a, b) => a - b).slice(0, PAGE);

  const check = ({ columns, datasets, jobs, owners: told }) => {
    const counts = [columns, datasets, jobs].map(({ totalCount }) => totalCount);
    checkEqual('Impacted columns, datasets and jobs', counts, [depths.size, tables.size, tables.size]);
    checkSame('Owners to tell', told, owners);
    const trueDepth = ({ column }) => depths.get(model.column({ dataset: column.dataset.name, name: column.name }));
    checkEqual(
      'Depths given on the first page',
      columns.nodes.map(({ depth }) => depth),
      nearest,
    );
    checkEqual('True depths of the first page', columns.nodes.map(trueDepth), nearest);
    checkEqual(
      'Distinct columns on it',
      new Set(columns.nodes.map(({ column }) => fullName(column))).size,
      nearest.length,
    );
  };
  return { check, reached: depths.size };
}

/** The query and the bare walk take turns, so that both meet the same machine. */
async function prepare(trial) {
  const { server, bare, options } = trial;
  const { check, reached } = expectation(trial);
  const key = await bare.keyOf(HUB);
  const round = async () => {
    const { ms, data } = await server.graphql(IMPACT, { column: HUB, first: PAGE });
    check(data.impact);
    const walk = await bare.run('walk', { key });
    checkEqual('Columns of the bare walk', walk.answer, reached);
    return { time: ms, bare: walk.ms };
  };
  await repeat(capped(WARM_UP, options), round);
  return { round, notes: { time: `${reached} columns` } };
}

export function impact(trial) {
  return roundsInTurn(trial, prepare, capped(TIMED, trial.options));
}
