// What well-formed facets mean.
import { expect, test } from '@jest/globals';
import { CARRIES } from '../../../../src/model/facts/reports.js';
import { edgesOf } from '../../../../src/model/facts/stated-lineage.js';
import { read, withJobFacets, withOutputFacets, withRunFacets } from './reading.js';

const named = (name) => ({ namespace: 'n', name });
const output = (facets) => read(withOutputFacets(facets)).report.outputs[0];

test.each([
  [{ key: ' PII ' }, ['pii']],
  [{ key: 'pii', value: 'True' }, ['pii']],
  [{ key: 'pii', value: true }, ['pii']],
  [{ key: 'Support', value: 'support' }, ['support']],
  [{ key: 'pii', value: 'FALSE' }, []],
  [{ key: 'pii', value: false }, []],
  [{ key: 'Tier', value: 0 }, ['tier:0']],
])('the tag %j gives %j', (tag, names) => {
  expect(output({ tags: { tags: [tag] } }).tags.value.map(({ name }) => name)).toEqual(names);
});

test('an empty or deleted list of labels states that there are none, and an absent one states nothing', () => {
  expect(output({ tags: { tags: [] }, ownership: { _deleted: true } })).toMatchObject({
    tags: { value: [] },
    owners: { value: [] },
  });
  expect(output({ tags: {}, ownership: { owners: null } })).toMatchObject({ tags: undefined, owners: undefined });
});

test('an owner keeps its spelling, and its type gives its role', () => {
  const owners = [
    { name: 'team:Red', type: 'MAINTAINER' },
    { name: 'ada', type: 'DATA_STEWARD' },
  ];
  expect(output({ ownership: { owners } }).owners.value).toEqual([
    { name: 'team:Red', role: 'OWNER' },
    { name: 'ada', role: 'STEWARD' },
  ]);
});

test('a name that Airflow has masked is no owner', () => {
  const ownership = { owners: [{ name: '***' }, { name: 'ada' }] };
  expect(read(withJobFacets({ ownership })).report.job.owners.value).toEqual([{ name: 'ada', role: 'OWNER' }]);
});

test('nested fields get dotted paths, and the first of two namesakes counts', () => {
  const fields = [
    { name: 'home', fields: [{ name: 'zip', type: 'text', description: '' }] },
    { name: 'home', type: 'int' },
  ];
  expect(output({ schema: { fields } }).schema.value).toEqual([
    { name: 'home' },
    { name: 'home.zip', parent: 'home', type: 'text' },
  ]);
});

test.each([
  [undefined, undefined, 'values'],
  [[], 'MASKED', 'masked'],
  [[{ type: 'DIRECT' }], 'MASKED', 'values'],
  [[{ type: 'indirect', masking: true }], undefined, 'indirect'],
  [[{ type: 'DIRECT', masking: true }, { type: 'INDIRECT' }], undefined, 'masked'],
  [[{ type: 'DIRECT', masking: true }, { type: 'DIRECT' }], undefined, 'values'],
  [[{ type: 'NOVEL' }], undefined, 'values'],
])(
  'an edge with the transformations %j and the older type %s is "%s"',
  (transformations, transformationType, carried) => {
    const y = { transformationType, inputFields: [{ ...named('a'), field: 'x', transformations }] };
    expect(edgesOf(output({ columnLineage: { fields: { y } } }).columnLineage.value, Number)).toMatchObject([
      { from: 'x', to: 'y', carries: CARRIES[carried] },
    ]);
  },
);

test('column lineage with no input fields is no account of the columns', () => {
  expect(output({ columnLineage: { fields: { y: { inputFields: [] } } } }).columnLineage.value.coversColumns).toBe(
    false,
  );
});

test("a job's lineage facet gives its own reads, whether or not it names the job, and no other job's", () => {
  const entries = [
    { type: 'JOB', inputs: [named('a'), { ...named('earlier'), type: 'JOB' }] },
    { type: 'JOB', ...named('load'), inputs: [named('b')] },
    { type: 'JOB', ...named('other'), inputs: [named('c')] },
  ];
  expect(read(withJobFacets({ lineage: { entries } })).report.job.explicitLineage).toEqual({
    targets: [],
    reads: [named('a'), named('b')],
  });
});

test.each(['parent', 'parentRun'])('%s names the parent', (key) => {
  const { run } = read(withRunFacets({ [key]: { job: named('dag'), run: { runId: 'p' } } })).report;
  expect(run.parent).toEqual({ job: named('dag'), runId: 'p' });
});
