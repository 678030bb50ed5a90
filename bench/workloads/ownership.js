import { checkEqual, checkSame } from '../checks.js';
import { NAMESPACE } from '../estate/events.js';
import { sourcesByTeam } from '../estate/questions.js';
import { figure, repeat } from '../timing.js';

const OWNERS = '{ owners { name counts { datasets columns } } }';
const COLUMN_OWNERS = `query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { columns { nodes { name owners { name } } } }
}`;
const WARM_UP = { times: 3 };
const SAMPLED_TABLES = 100;

const refsOf = (tables) => tables.map((name) => ({ dataset: { namespace: NAMESPACE, name } }));
const countsOf = (model, columns) => ({ datasets: model.tablesOf(columns).length, columns: columns.length });

/** Checks every owner's counts, and the owners of each column of tables from all layers. */
export async function checkOwners(server, model, owned) {
  const { owners } = (await server.graphql(OWNERS)).data;
  for (const [owner, columns] of owned) {
    checkEqual(`What ${owner} owns`, owners.find(({ name }) => name === owner)?.counts, countsOf(model, columns));
  }
  const built = model.tables.slice(model.width);
  const sets = [...owned].map(([owner, columns]) => [owner, new Set(columns)]);
  for (const dataset of built.filter((_, index) => index % Math.ceil(built.length / SAMPLED_TABLES) === 0)) {
    const { data } = await server.graphql(COLUMN_OWNERS, { namespace: NAMESPACE, name: dataset });
    for (const { name, owners: found } of data.dataset.columns.nodes) {
      const column = model.column({ dataset, name });
      const expected = sets.filter(([, columns]) => columns.has(column)).map(([owner]) => owner);
      checkSame(
        `The owners of ${dataset}.${name}`,
        found.map((owner) => owner.name),
        expected,
      );
    }
  }
}

/** One mutation for each team. They stay owners. */
export async function ownSources({ server, model, tablesByOwner }) {
  const teams = sourcesByTeam(model);
  const [lastTeam, itsTables] = [...teams].at(-1);
  await repeat(WARM_UP, async () => {
    for (const command of ['ownersAdd', 'ownersRemove']) await server.command(command, refsOf(itsTables), lastTeam);
  });

  for (const [team, tables] of teams) tablesByOwner.set(team, tables);
  const owned = model.owned(tablesByOwner);
  let [total, labels] = [0, 0];
  for (const [team, tables] of teams) {
    const { ms, effect } = await server.command('ownersAdd', refsOf(tables), team);
    checkEqual(`The effect of ${team}'s ownership`, effect.OWNER_ADDED, countsOf(model, owned.get(team)));
    total += ms;
    labels += owned.get(team).length;
  }
  await checkOwners(server, model, owned);
  const note = `${teams.size} teams, ${labels} labels in ${(total / 1000).toFixed(1)} s`;
  return { perLabel: figure('µs', [(total * 1000) / labels], note) };
}
