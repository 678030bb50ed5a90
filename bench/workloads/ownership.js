import { checkEqual, checkSame } from '../checks.js';
import { NAMESPACE } from '../estate/events.js';
import { sourcesByTeam } from '../estate/questions.js';
import { figure, repeat } from '../timing.js';
import { HubTag } from './hub-tag.js';

const OWNERS = '{ owners { name counts { datasets columns } } }';
const COLUMN_OWNERS = `query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { columns { nodes { name owners { name } } } }
}`;
const WARM_UP = { times: 3 };
const TAGS_PER_ROUND = { times: 5 };
const SAMPLED_TABLES = 100;

const refsOf = (tables) => tables.map((name) => ({ dataset: { namespace: NAMESPACE, name } }));
const countsOf = (model, columns) => ({ datasets: model.tablesOf(columns).length, columns: columns.length });
const perLabel = ({ ms, columns }) => (ms * 1000) / columns;
const perAnyLabel = ({ ms, columns, datasets }) => (ms * 1000) / (columns + datasets);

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

/** One mutation for each team. They stay owners. Gives the time, and how many labels columns and tables gained. */
export async function takeOwnership({ server, model, tablesByOwner }) {
  const teams = sourcesByTeam(model);
  for (const [team, tables] of teams) tablesByOwner.set(team, tables);
  const owned = model.owned(tablesByOwner);
  const total = { ms: 0, columns: 0, datasets: 0 };
  for (const [team, tables] of teams) {
    const { ms, effect } = await server.command('ownersAdd', refsOf(tables), team);
    const gained = countsOf(model, owned.get(team));
    checkEqual(`The effect of ${team}'s ownership`, effect.OWNER_ADDED, gained);
    total.ms += ms;
    total.columns += gained.columns;
    total.datasets += gained.datasets;
  }
  await checkOwners(server, model, owned);
  return total;
}

/** Rounds of ownership take turns with the hub's tag, which always meets an estate that the teams do not own. */
export async function ownSources(trial) {
  const { server, model, options } = trial;
  const [teams, hub] = [[...sourcesByTeam(model)], new HubTag(server, model)];
  const command = (name, [team, tables]) => server.command(name, refsOf(tables), team);
  await repeat(WARM_UP, async () => {
    for (const name of ['ownersAdd', 'ownersRemove']) await command(name, teams.at(-1));
  });

  const tags = [];
  const rounds = await repeat({ times: options.rounds }, async (round) => {
    if (round > 0) for (const team of teams) await command('ownersRemove', team);
    await repeat(TAGS_PER_ROUND, async () => {
      tags.push({ ms: await hub.set(true), columns: hub.columns.length, datasets: hub.tables.length });
      await hub.set(false);
    });
    return takeOwnership(trial);
  });
  const [first] = rounds;
  const note = `${teams.length} teams, ${first.columns} labels; at first ${perLabel(first).toFixed(1)} µs`;
  return {
    perLabel: figure('µs', rounds.map(perLabel), note),
    hubPerLabel: figure('µs', tags.map(perLabel)),
    perAnyLabel: figure('µs', rounds.map(perAnyLabel), `${first.columns + first.datasets} labels`),
    hubPerAnyLabel: figure('µs', tags.map(perAnyLabel)),
  };
}
