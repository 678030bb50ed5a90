// The few names that a generated history is about, and what its facts may say of them. They are few so that they collide.

/** Stands for the namespace of a delivery. Tag rules are global, so the tags that get one hold it too. */
export const NS = '<ns>';
export const TAGS = ['pii', `${NS}-p`, `${NS}-q`];
export const MASKED = `${NS}-m`;
export const OWNERS = ['red', 'blue', 'green'];

const TYPES = ['int', 'INTEGER', 'bigint', 'long', 'text', 'string'];
const EDGE_KINDS = ['', '', '', ':sum', ':masked', ':filter', ':both', ':untyped'];

export function estate(r, uses, scheme) {
  const datasets = ['a', 'b', 'c', 'd', 'e'].slice(0, r.between(3, 5));
  if (uses('links')) datasets.push('p', 'q');
  const tables = new Map(datasets.map((name) => [name, firstFields()]));
  const renames = [];
  let made = 0;

  function firstFields() {
    const fields = ['x', 'y', 'z'].slice(0, r.between(2, 3)).map((name) => ({ name, type: r.pick(TYPES) }));
    if (uses('structs') && r.chance(0.7)) fields.push(struct());
    // A RENAME copies columns by spelling, and the model does not know how a column outside any schema is spelled.
    if (uses('spellings') && !uses('lifecycle') && r.chance(0.3)) {
      fields.push({ name: 'key', type: 'int' }, { name: 'KEY', type: 'int' });
    }
    return fields;
  }

  function struct() {
    const fields = r.some(['u', 'v'], 1, 2).map((name) => ({ name, type: 'text' }));
    if (r.chance(0.2)) fields.push({ name: 'w', type: 'struct', fields: [{ name: 'u', type: 'int' }] });
    return { name: 's', type: 'struct', fields };
  }

  function altered(dataset) {
    const fields = tables.get(dataset);
    const i = r.between(0, fields.length - 1);
    const missing = ['x', 'y', 'z'].filter((name) => fields.every((field) => field.name !== name));
    function renamed() {
      const name = `n${++made}`;
      renames.push({ from: `${dataset}.${fields[i].name}`, to: `${dataset}.${name}` });
      return fields.with(i, { ...fields[i], name });
    }
    return r.pick([
      renamed,
      renamed,
      () => fields.with(i, fields[i].fields ? struct() : { ...fields[i], type: r.pick(TYPES) }),
      () => (fields.length > 1 ? fields.toSpliced(i, 1) : fields),
      () => fields.toSpliced(i, 0, { name: missing[0] ?? `n${++made}`, type: r.pick(TYPES) }),
      () => r.shuffled(fields),
    ])();
  }

  /** Where there are links, a dataset keeps one name: a steward cuts the link between two names, and not all their spellings. */
  function spelled(dataset) {
    if (scheme && !uses('links') && r.chance(0.3)) {
      return scheme === 's3' ? dataset + r.pick(['/', '/dt=1', '/dt=2']) : dataset.toUpperCase();
    }
    return uses('spellings') && r.chance(0.15) ? r.pick([`"${dataset}"`, `\`${dataset}\``]) : dataset;
  }
  const paths = (fields) =>
    fields.flatMap(({ name, fields = [] }) => [name, ...paths(fields).map((path) => `${name}.${path}`)]);

  function field(dataset) {
    const name = r.chance(0.1) ? r.pick(['x', 'y', 'z']) : r.pick(paths(tables.get(dataset)));
    if (scheme === 'snowflake' && name.length === 1 && r.chance(0.15)) return `"${name}"`;
    return uses('spellings') && r.chance(0.2) ? name[0].toUpperCase() + name.slice(1) : name;
  }

  /** The table's fields as a producer lists them: it may have changed, and the list may be partial. */
  function schema(dataset) {
    if (uses('drift') && r.chance(0.3)) tables.set(dataset, altered(dataset));
    const all = tables.get(dataset);
    const fields = uses('drift') && r.chance(0.15) ? all.filter(() => r.chance(0.6)) : all;
    if (uses('drift') && r.chance(0.1)) return fields.map(({ name }) => ({ name }));
    if (!uses('spellings') || !r.chance(0.1)) return fields;
    return fields.map((one) => (one.name.length === 1 ? { ...one, name: one.name.toUpperCase() } : one));
  }

  /** Column lineage for one output, in the builders' notation. */
  function columnLineage(inputs, output) {
    const source = () => (inputs.length === 0 || r.chance(0.1) ? r.pick(datasets) : r.pick(inputs));
    const sources = (kind) =>
      r.times(1, 2, source).map((dataset) => `${spelled(dataset)}.${field(dataset)}${kind ?? r.pick(EDGE_KINDS)}`);
    const rules = r.times(r.chance(0.1) ? 0 : 1, 3, () => `${field(output)} <- ${sources().join(' ')}`);
    return r.chance(0.15) ? [...rules, `* <- ${sources(':filter').join(' ')}`] : rules;
  }

  function tagsFacet(dataset) {
    const tag = () => ({
      key: r.pick([...TAGS, 'PII']),
      value: r.pick(['true', 'true', 'true', 'true', 'false', 'Gold']),
      ...(dataset && r.chance(0.75) && { field: field(dataset) }),
    });
    return r.chance(0.07) ? { _deleted: true } : { tags: r.times(r.chance(0.2) ? 0 : 1, 2, tag) };
  }

  const ownersFacet = () => ({ owners: r.some(OWNERS, 0, 2).map((name) => ({ name })) });
  const labelFacets = (dataset, share) => ({
    ...(uses('labels') && r.chance(share) && { tags: tagsFacet(dataset) }),
    ...(uses('labels') && r.chance(share / 2) && { ownership: ownersFacet() }),
  });

  function datasetFacets(dataset, share) {
    const facets = labelFacets(dataset, share);
    if (!uses('links') || !['p', 'q'].includes(dataset) || !r.chance(0.3)) return facets;
    const name = spelled(r.chance(0.8) ? { p: 'a', q: 'b' }[dataset] : r.pick(datasets));
    return {
      ...facets,
      symlinks: { identifiers: [{ namespace: NS, name, type: r.chance(0.8) ? 'TABLE' : 'LOCATION' }] },
    };
  }

  /** For a command. Never a twin: which one it means would depend on whether its schema had come yet. */
  function column() {
    const dataset = r.pick(datasets);
    const chosen = renames.length > 0 && r.chance(0.3) ? r.pick(renames).from : `${dataset}.${field(dataset)}`;
    return chosen.replace(/key$/i, 'x');
  }
  return { datasets, spelled, field, column, renames, schema, columnLineage, labelFacets, datasetFacets };
}
