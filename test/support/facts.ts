// Builders for OpenLineage events and schema snapshots, in a compact notation.
//   flow    'a c -> b'                       inputs and outputs
//   cols    'b.y <- a.x c.x:masked; b.z <- a.k'   column lineage; 'b.* <- a.k' is a whole-output dependency
//   schema  { b: 'y:int z' }                 fields, or an array of field objects
import { createHash } from 'node:crypto';

const SPEC = 'https://openlineage.io/spec/2-0-2/OpenLineage.json';
const PRODUCER = 'urn:headwater:conformance';
const TRANSFORMATIONS = {
  copy: [{ type: 'DIRECT', subtype: 'IDENTITY', masking: false }],
  sum: [{ type: 'DIRECT', subtype: 'AGGREGATION', masking: false }],
  masked: [{ type: 'DIRECT', subtype: 'TRANSFORMATION', masking: true }],
  filter: [{ type: 'INDIRECT', subtype: 'FILTER', masking: false }],
  both: [
    { type: 'INDIRECT', subtype: 'JOIN' },
    { type: 'DIRECT', subtype: 'IDENTITY' },
  ],
  untyped: [],
};

export const at = (minute) => new Date(Date.UTC(2025, 0, 1) + minute * 60_000).toISOString();
export const facet = (body) => ({ _producer: PRODUCER, _schemaURL: SPEC, ...body });
export const withSql = (event, query) => ({ ...event, job: { ...event.job, facets: { sql: facet({ query }) } } });
export const words = (text = '') => text.split(' ').filter(Boolean);

export function splitColumn(text) {
  const dot = text.indexOf('.');
  return [text.slice(0, dot), text.slice(dot + 1)];
}

function fields(spec) {
  if (Array.isArray(spec)) return spec;
  return words(spec).map((word) => {
    const [name, type] = word.split(':');
    return type ? { name, type } : { name };
  });
}

export function builders(namespace) {
  const uuid = (label) =>
    createHash('md5')
      .update(`${namespace}/${label}`)
      .digest('hex')
      .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12})$/, '$1-$2-4$3-8$4-$5');

  function inputField(word) {
    const [column, kind = 'copy'] = word.split(':');
    const [name, field] = splitColumn(column);
    return { namespace, name, field, transformations: TRANSFORMATIONS[kind] };
  }

  function columnLineage(output, cols) {
    const lineage = { fields: {} };
    for (const rule of cols.split(';')) {
      const [target, sources] = rule.split('<-');
      const [dataset, column] = splitColumn(target.trim());
      if (dataset !== output) continue;
      const inputFields = words(sources).map(inputField);
      if (column === '*') lineage.dataset = inputFields;
      else lineage.fields[column] = { inputFields };
    }
    return lineage.dataset || Object.keys(lineage.fields).length > 0 ? { columnLineage: facet(lineage) } : {};
  }

  function dataset(name, { cols, schema = {}, facets = {} }) {
    const extra = Object.entries(facets[name] ?? {}).map(([key, body]) => [key, facet(body)]);
    return {
      namespace,
      name,
      facets: {
        ...(name in schema && { schema: facet({ fields: fields(schema[name]) }) }),
        ...(cols && columnLineage(name, cols)),
        ...Object.fromEntries(extra),
      },
    };
  }

  const base = (minute, kind) => ({ eventTime: at(minute), producer: PRODUCER, schemaURL: `${SPEC}#/$defs/${kind}` });

  function jobBody(job, flow, options) {
    const [inputs, outputs] = flow.split('->').map(words);
    return {
      job: { namespace, name: job },
      inputs: inputs.map((name) => dataset(name, { ...options, cols: undefined })),
      outputs: (outputs ?? []).map((name) => dataset(name, options)),
    };
  }

  function event(eventType, job, minute, flow = '', options = {}) {
    const { run = `${job}@${minute}`, parent, runFacets } = options;
    const link = parent && { parent: facet({ job: { namespace, name: parent[0] }, run: { runId: uuid(parent[1]) } }) };
    return {
      ...base(minute, 'RunEvent'),
      eventType,
      run: { runId: uuid(run), facets: { ...link, ...runFacets } },
      ...jobBody(job, flow, options),
    };
  }

  return {
    event,
    done: (job, minute, flow, options) => event('COMPLETE', job, minute, flow, options),
    jobEvent: (job, minute, flow, options = {}) => ({ ...base(minute, 'JobEvent'), ...jobBody(job, flow, options) }),
    datasetEvent: (name, minute, options = {}) => ({
      ...base(minute, 'DatasetEvent'),
      dataset: dataset(name, options),
    }),
    snapshot: (minute, schemas, options = {}) => ({
      source: 'scan',
      takenAt: at(minute),
      namespace,
      datasets: Object.entries(schemas).map(([name, spec]) => ({ name, fields: fields(spec) })),
      ...options,
    }),
  };
}

/** Options that make a write replace all rows of an output, so that no tag stays with old ones. */
export const replacing = (name) => ({
  facets: { [name]: { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' } } },
});
