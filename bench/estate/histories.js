// Histories in which every run differs from the one before, so that nothing is a mere repeat.
import { uuidAt } from './events.js';

const SPEC = 'https://openlineage.io/spec/2-0-2/OpenLineage.json';
const PRODUCER = 'https://example.com/histories';
const COLUMNS = Array.from({ length: 10 }, (_, i) => `c${i}`);

const facet = (body) => ({ _producer: PRODUCER, _schemaURL: SPEC, ...body });
const timeOf = (hour, minute = 0) => new Date(Date.UTC(2025, 0, 1, hour, minute)).toISOString();
const lifecycle = (change) => ({ lifecycleStateChange: facet({ lifecycleStateChange: change }) });
const landing = (run) => [`landing_${run}`];

/** For each history, how a run differs from a plain copy of `orders` into `facts`. */
export const HISTORIES = {
  'alternating inputs': (run) => ({ inputs: [`orders_${run % 2}`] }),
  'a week of inputs in turn': (run) => ({ inputs: [`orders_${run % 7}`], facets: lifecycle('OVERWRITE') }),
  'a date in an expression': (run) => ({ expression: `datediff('${timeOf(run)}', c1)` }),
  'a new input': (run) => ({ inputs: landing(run) }),
  'a new input, without column lineage': (run) => ({ inputs: landing(run), isBlind: true }),
  'a new input, and an overwrite now and then': (run) => ({
    inputs: landing(run),
    facets: run % 5 === 0 ? lifecycle('OVERWRITE') : {},
  }),
  'a new input, under a parent run': (run) => ({ inputs: landing(run), hasParent: true }),
  'a new input, and no output': (run) => ({ inputs: landing(run), output: null }),
  'inputs in turn, and no output': (run) => ({ inputs: [`orders_${run % 3}`], output: null }),
  'a new output': (run) => ({ output: `export_${run}` }),
  'a new job': (run) => ({ job: `load_${run}` }),
  'a new job, with a description of the table': (run) => ({
    job: `load_${run}`,
    facets: { documentation: facet({ description: 'Facts' }) },
  }),
  'a new job, after a change of schema': (run) => ({ job: `load_${run}`, extra: run > 2 ? ['coupon'] : [] }),
  'a column that comes and goes': (run) => ({ extra: run % 2 ? ['coupon'] : [] }),
  'a type that changes back and forth': (run) => ({ field: { type: run % 2 ? 'text' : 'bigint' } }),
  "a date in a column's description": (run) => ({ field: { description: `As of ${timeOf(run)}` } }),
  "a date in a table's description": (run) => ({ facets: { documentation: facet({ description: timeOf(run) }) } }),
  'a tag that comes and goes': (run) => ({ facets: { tags: facet({ tags: run % 2 ? [{ key: 'draft' }] : [] }) } }),
  'a table that is dropped and made again': (run) => ({ facets: lifecycle(run % 2 ? 'DROP' : 'CREATE') }),
};

function columnLineage(namespace, inputs, expression) {
  const inputFields = (field) =>
    inputs.map((name) => ({
      namespace,
      name,
      field,
      transformations: [{ type: 'DIRECT', subtype: 'TRANSFORMATION', description: field === 'c1' ? expression : '' }],
    }));
  return facet({ fields: Object.fromEntries(COLUMNS.map((name) => [name, { inputFields: inputFields(name) }])) });
}

/** The events of one run, which starts on the hour of its number. */
export function runOf(namespace, history, run) {
  const { job = 'load', inputs = ['orders'], output = 'facts', ...rest } = HISTORIES[history](run);
  const { expression = '', extra = [], field, facets, isBlind, hasParent } = rest;
  const schema = (names, last) =>
    facet({ fields: names.map((name) => ({ name, type: 'bigint', ...(name === 'c9' && last) })) });
  const lineage = isBlind ? {} : { columnLineage: columnLineage(namespace, inputs, expression) };
  const written = { schema: schema([...COLUMNS, ...extra], field), ...lineage, ...facets };
  const named = (name) => ({
    run: { runId: uuidAt(Date.parse(timeOf(run)), `${namespace} ${name}`) },
    job: { namespace, name },
  });
  const event = (eventType, minute, body) => ({
    eventType,
    eventTime: timeOf(run, minute),
    producer: PRODUCER,
    schemaURL: `${SPEC}#/$defs/RunEvent`,
    ...body,
  });
  const own = {
    ...named(job),
    inputs: inputs.map((name) => ({ namespace, name, facets: { schema: schema(COLUMNS) } })),
    outputs: output ? [{ namespace, name: output, facets: written }] : [],
  };
  if (hasParent) own.run.facets = { parent: facet(named('nightly')) };
  const events = [event('START', 1, own), event('COMPLETE', 2, own)];
  return hasParent ? [event('START', 0, named('nightly')), ...events, event('COMPLETE', 3, named('nightly'))] : events;
}
