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

/** Every dataset name in a fact, at any depth. A partition names its table too. */
function namesIn(value, key = '') {
  if (typeof value !== 'object' || value === null || key === 'job') return [];
  const own = value.namespace && value.name ? [value.name] : key === 'datasets' ? value.map(({ name }) => name) : [];
  return [
    ...own.map(unquoted).flatMap((name) => [name, name.replace('/dt=*', '')]),
    ...Object.entries(value).flatMap(([inner, member]) => namesIn(member, inner)),
  ];
}

/** Histories vary letter case only where the platform folds it, and have slashes and partitions only in buckets. */
const objectOf = (name) => name.toLowerCase().replace(/\/(dt=\*)?$/, '');

export function datasetNames(facts) {
  const used = sorted(facts.flatMap(({ body }) => namesIn(body)));
  const spellingsOf = (name) => used.filter((other) => objectOf(other) === objectOf(name));
  const links = standingLinks(facts);
  const linkedTo = (name) => [
    ...spellingsOf(name),
    ...links.flatMap(({ from, to }) =>
      objectOf(from) === objectOf(name) ? to : objectOf(to) === objectOf(name) ? from : [],
    ),
  ];
  const joined = remembering((name) =>
    sorted(closure(spellingsOf(unquoted(name)).length > 0 ? spellingsOf(unquoted(name)) : [unquoted(name)], linkedTo)),
  );
  const namesOf = (name) => joined(name);

  /** A dataset is known in the model by the least of its names. */
  const dataset = (name) => namesOf(name)[0];

  /** The names that a dataset may be shown under: one, but for a tie or a link that is not to a table. */
  function shownAs(name) {
    for (const type of ['MERGE', 'TABLE']) {
      const own = links.filter((link) => link.type === type && dataset(link.from) === dataset(name));
      const newest = Math.max(...own.map((link) => link.fact.order));
      if (own.length > 0) {
        return own.filter((link) => link.fact.order === newest).flatMap((link) => spellingsOf(link.to));
      }
    }
    return namesOf(name);
  }

  return { namesOf, dataset, shownAs };
}

export function withColumnNames(names, reports) {
  const { dataset } = names;

  /** The columns that a spelling means, as 'dataset.column': one, or the twins that a schema lists side by side. */
  const columns = remembering((datasetName, sent) => {
    const spelling = unquoted(sent);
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
