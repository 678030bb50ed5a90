// Which names mean the same dataset or column. That is judged from all that is known, whatever time is asked about.
import { commands, listed, unquoted } from './facts.js';
import { closure, remembering, sorted } from './lists.js';

const joins = (link, a, b) => (link.from === a && link.to === b) || (link.from === b && link.to === a);

function standingLinks(facts) {
  const symlinks = facts
    .flatMap(listed)
    .flatMap(({ fact, name, facets }) =>
      (facets.symlinks?.identifiers ?? []).map((to) => ({ fact, from: name, to: unquoted(to.name), type: to.type })),
    );
  const merges = commands(facts, 'datasetsMerge').map((fact) => {
    return { fact, from: unquoted(fact.body.dataset), to: unquoted(fact.body.into), type: 'MERGE' };
  });
  const cuts = (link) =>
    commands(facts, 'datasetsUnlink').filter(({ body }) => joins(link, unquoted(body.dataset), unquoted(body.from)));
  // A cut symlink stays cut when it is sent again; a steward can merge again.
  return [
    ...symlinks.filter((link) => link.from !== link.to && cuts(link).length === 0),
    ...merges.filter((link) => cuts(link).every((cut) => cut.order < link.fact.order)),
  ];
}

export function datasetNames(facts) {
  const links = standingLinks(facts);
  const linkedTo = (name) => links.flatMap(({ from, to }) => (from === name ? to : to === name ? from : []));
  const joined = remembering((name) => sorted(closure([unquoted(name)], linkedTo)));
  const namesOf = (name) => joined(name);

  /** A dataset is known in the model by the least of its names. */
  const dataset = (name) => namesOf(name)[0];

  /** The names that a dataset may be shown under: one, but for a tie or a link that is not to a table. */
  function shownAs(name) {
    for (const type of ['MERGE', 'TABLE']) {
      const own = links.filter((link) => link.type === type && dataset(link.from) === dataset(name));
      const newest = Math.max(...own.map((link) => link.fact.order));
      if (own.length > 0) return own.filter((link) => link.fact.order === newest).map((link) => link.to);
    }
    return namesOf(name);
  }

  return { namesOf, dataset, shownAs };
}

export function withColumnNames(names, reports) {
  const { dataset } = names;

  /** The columns that a spelling means, as 'dataset.column': one, or the twins that a schema lists side by side. */
  const columns = remembering((datasetName, spelling) => {
    const of = dataset(datasetName);
    const alike = (fields) => fields.map(({ name }) => name).filter((n) => n.toLowerCase() === spelling.toLowerCase());
    const lists = reports.filter((report) => report.dataset === of).map(({ fields = [] }) => alike(fields));
    const twins = sorted(lists.filter((names) => names.length > 1).flat());
    if (twins.length === 0) return [`${of}.${spelling.toLowerCase()}`];
    return (twins.includes(spelling) ? [spelling] : twins).map((name) => `${of}.${name}`);
  });

  /** What 'dataset' or 'dataset.column' means. */
  const assets = (text) => (isColumn(text) ? columns(datasetOf(text), pathOf(text)) : [dataset(text)]);

  return { ...names, columns, assets };
}

export const isColumn = (asset) => asset.includes('.');
export const datasetOf = (asset) => asset.split('.')[0];
export const pathOf = (column) => column.slice(column.indexOf('.') + 1);
export const isFieldOf = (field, struct) => field.toLowerCase().startsWith(`${struct.toLowerCase()}.`);
