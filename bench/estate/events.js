// A synthetic warehouse: 20 layers of tables with 25 columns. Every table past the first layer is built by one job from
// up to three tables of earlier layers, with about 2 edges into each column. Each night repeats the lineage with new runs.
// Column c0 of each table copies c0 of its first input, and some columns derive from it, so the hub reaches far.
import { createHash } from 'node:crypto';

export const LAYERS = 20;
export const COLUMNS = Array.from({ length: 25 }, (_, i) => `c${i}`);
export const NAMESPACE = 'warehouse://estate';
const TYPES = ['bigint', 'varchar', 'timestamp', 'decimal(18,2)', 'boolean'];
export const FIELDS = COLUMNS.map((name, i) => ({ name, type: TYPES[i % TYPES.length] }));
const SPEC = 'https://openlineage.io/spec/2-0-2/OpenLineage.json';
const PRODUCER = 'https://example.com/estate';

const digest = (text) => createHash('md5').update(text).digest('hex');
const draw = (label, bound) => Number.parseInt(digest(label).slice(0, 8), 16) % bound;
const facet = (body) => ({ _producer: PRODUCER, _schemaURL: SPEC, ...body });
const transformation = (type, subtype, masking = false) => [{ type, subtype, description: '', masking }];

/** A UUID of version 7, which begins with its time. OpenLineage recommends these, and Data.Rentgen takes no others. */
export function uuidAt(milliseconds, label) {
  const digits = milliseconds.toString(16).padStart(12, '0') + digest(label).slice(0, 18);
  return digits.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12})$/, '$1-$2-7$3-8$4-$5');
}

export const widthOf = (tables) => Math.ceil(tables / LAYERS);
export const tableName = (layer, index) => `analytics.layer${layer}.table${index}`;
export const jobName = (table) => `build.${table}`;
export const startOfNight = (number) => new Date(Date.UTC(2025, 0, 1 + number)).toISOString();
export const HUB = { namespace: NAMESPACE, dataset: tableName(0, 0), name: 'c0' };

function inputsOf(layer, index, width, salt) {
  const label = `${layer}/${index}`;
  const first = tableName(layer - 1, layer === 1 && index % 2 === 0 ? 0 : draw(`${label}/a`, width));
  const others = ['b', 'c'].map((k) =>
    tableName(draw(`${label}${salt}/${k}/layer`, layer), draw(`${label}${salt}/${k}`, width)),
  );
  return [...new Set([first, ...others])];
}

function sourcesOf(label, column, inputs, namespace) {
  const source = (name, field, transformations) => ({ namespace, name, field, transformations });
  if (column === 'c0') return [source(inputs[0], 'c0', transformation('DIRECT', 'IDENTITY'))];
  const any = (k) => [inputs[draw(`${label}/${k}`, inputs.length)], COLUMNS[1 + draw(`${label}/${k}/field`, 24)]];
  const roll = draw(label, 100);
  const main = source(...any('main'), transformation('DIRECT', roll < 60 ? 'IDENTITY' : 'TRANSFORMATION', roll >= 97));
  const side = roll % 10 < 3 ? transformation('DIRECT', 'AGGREGATION') : transformation('INDIRECT', 'JOIN');
  const second =
    roll % 10 === 0
      ? source(inputs[0], 'c0', transformation('DIRECT', 'TRANSFORMATION'))
      : source(...any('second'), side);
  return main.name === second.name && main.field === second.field ? [main] : [main, second];
}

/**
 * Yields each run's START and COMPLETE as a pair, upstream layers first. Both carry schemas and lineage, as Spark's do.
 * With `rewired`, one job in a hundred, chosen by the night's number, draws its side inputs and column edges anew.
 */
export function* night(tables, number, { namespace = NAMESPACE, rewired = false } = {}) {
  const width = widthOf(tables);
  const schema = facet({ fields: FIELDS });
  let clock = Date.parse(startOfNight(number));
  for (let layer = 1; layer < LAYERS; layer += 1) {
    for (let index = 0; index < width; index += 1) {
      const salt = rewired && (layer * width + index + number) % 100 === 0 ? `/night${number}` : '';
      const output = tableName(layer, index);
      const inputs = inputsOf(layer, index, width, salt);
      const fields = Object.fromEntries(
        COLUMNS.map((c) => [c, { inputFields: sourcesOf(`${output}/${c}${salt}`, c, inputs, namespace) }]),
      );
      const runId = uuidAt(clock, `${namespace}/${output}/${number}`);
      yield ['START', 'COMPLETE'].map((eventType) => {
        clock += 100;
        return {
          eventType,
          eventTime: new Date(clock).toISOString(),
          producer: PRODUCER,
          schemaURL: `${SPEC}#/$defs/RunEvent`,
          run: { runId },
          job: { namespace: namespace.replace(/\W+/g, '-'), name: jobName(output) },
          inputs: inputs.map((name) => ({ namespace, name, facets: { schema } })),
          outputs: [{ namespace, name: output, facets: { schema, columnLineage: facet({ fields }) } }],
        };
      });
    }
  }
}

/** Declares a tag and an owner on a table from the first night on, so that reads of the past see them too. */
export function labelEvent(name, { tag, owner }) {
  const facets = {
    tags: facet({ tags: [{ key: tag, value: 'true' }] }),
    ownership: facet({ owners: [{ name: owner }] }),
  };
  return {
    eventTime: startOfNight(0),
    producer: PRODUCER,
    schemaURL: `${SPEC}#/$defs/DatasetEvent`,
    dataset: { namespace: NAMESPACE, name, facets },
  };
}
