// What the emitter sends, against OpenLineage's own JSON Schemas.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { packagePath } from '../../src/base/package-root.js';
import { emitterTo, PRODUCER } from '../client/stub.js';

const spec = (...path) => packagePath('..', 'shared', 'openlineage-spec', ...path);
const read = (...path) => JSON.parse(readFileSync(spec(...path), 'utf8'));
const core = read('OpenLineage.json');
const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
ajv.addSchema([core, ...readdirSync(spec('facets')).map((file) => read('facets', file))]);

const errorsOf = (url, value) => (ajv.validate(url, value) ? [] : ajv.errors);

const name = { namespace: 'postgres://db:5432', name: 'shop.people' };
const field = { ...name, field: 'email', transformations: [{ type: 'DIRECT', subtype: 'IDENTITY', masking: false }] };
const tags = { tags: [{ key: 'pii', value: 'true' }] };
const described = { documentation: { description: 'People' }, ownership: { owners: [{ name: 'crm' }] }, tags };
const dataset = {
  ...name,
  facets: {
    ...described,
    schema: { fields: [{ name: 'profile', type: 'struct', fields: [{ name: 'email' }] }] },
    columnLineage: { fields: { email: { inputFields: [field] } }, dataset: [field] },
    symlinks: { identifiers: [{ ...name, type: 'TABLE' }] },
    lifecycleStateChange: { lifecycleStateChange: 'RENAME', previousIdentifier: name },
    datasetType: { datasetType: 'TABLE' },
    dataSource: { name: 'db', uri: name.namespace },
    storage: { storageLayer: 'iceberg' },
    version: { datasetVersion: '7' },
  },
};
const job = {
  ...name,
  facets: {
    ...described,
    sql: { query: 'select 1', dialect: 'postgres' },
    jobType: { processingType: 'BATCH', integration: 'CUSTOM' },
    sourceCode: { language: 'typescript', sourceCode: 'load()' },
    sourceCodeLocation: { type: 'git', url: 'https://example.com/load.ts' },
  },
};
const assertions = [{ assertion: 'not_null', success: true }];
const inputs = [
  { ...dataset, inputFacets: { inputStatistics: { rowCount: 1 }, dataQualityAssertions: { assertions } } },
];
const outputs = [{ ...dataset, outputFacets: { outputStatistics: { size: 1 } } }];
const facets = {
  tags,
  nominalTime: { nominalStartTime: new Date() },
  externalQuery: { externalQueryId: 'q1', source: 'db' },
  processing_engine: { version: '1' },
};

function facetsIn(event) {
  const holders = [event.run, event.job, event.dataset, ...(event.inputs ?? []), ...(event.outputs ?? [])];
  return holders.flatMap((holder) =>
    Object.entries({ ...holder?.facets, ...holder?.inputFacets, ...holder?.outputFacets }),
  );
}

async function sent(emit) {
  const { emitter, batches } = await emitterTo();
  emit(emitter);
  await emitter.close();
  return batches.flat();
}

function expectValid(events) {
  for (const event of events) {
    expect(errorsOf(core.$id, event)).toEqual([]);
    expect(errorsOf(event.schemaURL, event)).toEqual([]);
    for (const [, facet] of facetsIn(event)) expect(errorsOf(facet._schemaURL, facet)).toEqual([]);
  }
}

test('every kind of event passes, and each typed facet passes the schema that is published for its key', async () => {
  const events = await sent((emitter) => {
    emitter.emit({ dataset, eventTime: '2026-03-01 02:00' });
    emitter.emit({ job, inputs, outputs, eventTime: new Date() });
    const parent = emitter.startRun({ job, inputs, facets });
    emitter.startRun({ job, parent }).fail(new Error('no'));
    emitter.startRun({ job }).abort();
    parent.running();
    parent.complete({ outputs });
  });
  expect(events.map(({ schemaURL }) => schemaURL.split('/').at(-1))).toEqual([
    'DatasetEvent',
    'JobEvent',
    ...Array(7).fill('RunEvent'),
  ]);
  expectValid(events);
  const urls = new Map(events.flatMap(facetsIn).map(([key, facet]) => [facet._schemaURL, key]));
  expect(urls.size).toBe(27);
  for (const [url, key] of urls) expect(Object.keys(ajv.getSchema(url.split('#')[0]).schema.properties)).toEqual([key]);
});

test('so do deleted facets and those of ones own, and an origin that is given stays', async () => {
  const own = {
    documentation: { _deleted: true },
    constructor: { a: 1 },
    unset: undefined,
    shop_cost: { _producer: 'urn:other' },
  };
  const events = await sent((emitter) => emitter.emit({ dataset: { ...name, facets: own } }));
  expectValid(events);
  expect(facetsIn(events[0]).map(([key, facet]) => `${key} ${facet._producer}`)).toEqual([
    `documentation ${PRODUCER}`,
    `constructor ${PRODUCER}`,
    'shop_cost urn:other',
  ]);
});

test('the schemas do refuse what is wrong', async () => {
  const [event] = await sent((emitter) => emitter.emit({ dataset: { ...name, facets: { version: {} } } }));
  const { version } = event.dataset.facets;
  expect(errorsOf(version._schemaURL, version)).not.toEqual([]);
  expect(errorsOf(core.$id, { ...event, eventTime: '2026-03-01 02:00' })).not.toEqual([]);
});
