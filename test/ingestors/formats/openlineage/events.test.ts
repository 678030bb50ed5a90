// What an event must have, what is skipped with a warning, and the limits.
import { describe, expect, test } from '@jest/globals';
import { InvalidInput } from '../../../../src/base/errors.js';
import { LIMITS } from '../../../../src/base/limits.js';
import { journalled, read, runEvent, withJobFacets, withOutputFacets, withRunFacets } from './reading.js';

const dataset = { namespace: 'n', name: 'a' };

describe('the shape of an event', () => {
  test('says which kind it is', () => {
    expect(read(runEvent({ eventType: ' start ' })).report).toMatchObject({ type: 'job', eventType: 'START' });
    expect(read(runEvent({ run: null, eventType: 'START' })).report).toMatchObject({
      eventType: 'COMPLETE',
      run: undefined,
    });
    expect(read({ eventTime: '2025-01-01', dataset }).report).toMatchObject({
      type: 'dataset',
      dataset: { name: dataset },
    });
  });

  test.each([
    [[], 'An event must be an object, but it is a list.'],
    [{ eventTime: '2025-01-01' }, 'An event needs a job or a dataset.'],
    [runEvent({ job: undefined }), 'job must be an object, but it is missing.'],
    [runEvent({ job: { name: 'load' } }), 'job.namespace must be text, but it is missing.'],
    [runEvent({ run: { runId: '' } }), 'run.runId must be text that is not empty, but it is "".'],
    [runEvent({ inputs: dataset }), 'inputs must be a list, but it is an object.'],
  ])('%j is refused: %s', (event, message) => {
    expect(() => read(event)).toThrow(new InvalidInput(message));
  });

  test('an unknown type is OTHER, with a warning, and a missing one without', () => {
    expect(read(runEvent({ eventType: 'DONE' }))).toMatchObject({
      report: { eventType: 'OTHER' },
      warnings: [expect.stringContaining('Read eventType "DONE" as OTHER')],
    });
    expect(read(runEvent({ eventType: undefined }))).toMatchObject({ report: { eventType: 'OTHER' }, warnings: [] });
  });

  test('a dataset beside a job is skipped', () => {
    expect(read(runEvent({ dataset })).warnings).toEqual([expect.stringMatching(/^Skipped dataset:/)]);
  });
});

describe('a malformed facet', () => {
  test.each([
    ['custom', 'text', 'it must be an object, but it is "text".'],
    ['schema', { fields: 'oops' }, 'fields must be a list, but it is "oops".'],
    ['schema', { fields: [{ name: 'a', fields: [{}] }] }, 'fields[0].fields[0].name must be text, but it is missing.'],
    ['columnLineage', { fields: [] }, 'fields must be an object, but it is a list.'],
    ['lineage', { inputs: [{ name: 'a' }] }, 'inputs[0].namespace must be text, but it is missing.'],
    ['tags', { tags: [{ key: ' ' }] }, 'tags[0].key must be text that is not empty, but it is "".'],
    ['tags', { tags: [{ key: 'a', value: {} }] }, 'tags[0].value must be text, but it is an object.'],
    ['ownership', { owners: ['ada'] }, 'owners[0] must be an object, but it is "ada".'],
    ['symlinks', { identifiers: 7 }, 'identifiers must be a list, but it is 7.'],
    ['lifecycleStateChange', {}, 'lifecycleStateChange must be text, but it is missing.'],
  ])('%s %j is skipped, named and still journalled', (key, body, problem) => {
    const event = withOutputFacets({ [key]: body, documentation: { description: 'Kept' } });
    const { report, warnings } = read(event);
    expect(warnings).toEqual([`Skipped outputs[0].facets.${key}: ${problem}`]);
    expect([...report.outputs[0].facets.keys()]).toEqual(['documentation']);
    const { partial = false, ...output } = report.outputs[0];
    expect(partial).toBe(/lineage/i.test(key));
    expect(Object.keys(output).toSorted()).toEqual(['description', 'facets', 'name', 'usage']);
    expect(journalled(event)).toEqual(event);
  });

  test('is named by its own place each time that it comes', () => {
    const broken = { ...dataset, facets: { schema: { fields: 1 } } };
    const job = { namespace: 'n', name: 'load', facets: { schema: { fields: 1 }, tags: { tags: 1 } } };
    const { warnings } = read(runEvent({ run: { runId: 'r', facets: [] }, job, inputs: [broken], outputs: [broken] }));
    expect(warnings.map((warning) => warning.split(':')[0])).toEqual([
      'Skipped run.facets',
      'Skipped job.facets.tags',
      'Skipped inputs[0].facets.schema',
      'Skipped outputs[0].facets.schema',
    ]);
  });

  test('is not one that is null, empty or deleted', () => {
    const facets = { custom: null, schema: {}, columnLineage: {}, lifecycleStateChange: { _deleted: true } };
    expect(read(withOutputFacets(facets)).warnings).toEqual([]);
  });
});

describe('limits', () => {
  const longest = 'n'.repeat(LIMITS.nameLength);
  const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));

  test('a name', () => {
    const named = (name) => runEvent({ job: { namespace: 'n', name } });
    expect(read(named(longest)).report.job.name.name).toBe(longest);
    expect(() => read(named(`${longest}n`))).toThrow('job.name has 32769 characters; the limit is 32768.');
  });

  test('a tag', () => {
    const tagged = (length) => read(withJobFacets({ tags: { tags: [{ key: 'k', value: 'v'.repeat(length - 2) }] } }));
    expect(tagged(LIMITS.labelLength).warnings).toEqual([]);
    expect(tagged(LIMITS.labelLength + 1).warnings).toEqual([expect.stringContaining('the limit is 1000.')]);
  });

  test('nesting', () => {
    const nested = (depth) => runEvent({ extra: JSON.parse('['.repeat(depth - 1) + ']'.repeat(depth - 1)) });
    expect(read(nested(LIMITS.jsonDepth)).warnings).toEqual([]);
    for (const depth of [LIMITS.jsonDepth + 1, 100_000]) {
      expect(() => read(nested(depth))).toThrow('JSON is nested more than 500 levels deep.');
    }
  });

  test('a long name cannot be multiplied into gigabytes', () => {
    const name = 'n'.repeat(10_000);
    const { warnings } = read(
      withOutputFacets({
        schema: { fields: [{ name, fields: many(30_000, (index) => ({ name: `f${index}` })) }] },
        columnLineage: {
          fields: { [name]: { inputFields: many(30_000, (index) => ({ ...dataset, field: `f${index}` })) } },
        },
      }),
    );
    expect(warnings).toEqual(many(2, () => expect.stringContaining('characters when written in full')));
  });

  test('warnings are few and short, and say when some are left out', () => {
    const { warnings } = read(withRunFacets(Object.fromEntries(many(130, (index) => [`${longest}${index}`, 1]))));
    expect([warnings.length, warnings.at(-1)]).toEqual([101, 'And 30 more.']);
    expect(warnings[0]).toMatch(/^Skipped run\.facets\.n{1,500}…n{1,500}0: it must be an object, but it is 1\.$/);
  });

  test("Spark's largest column lineage, of 100,000 input fields, is read whole", () => {
    const inputFields = many(100, (index) => ({ ...dataset, field: `x${index}` }));
    const fields = Object.fromEntries(many(1000, (index) => [`y${index}`, { inputFields }]));
    const [output] = read(withOutputFacets({ columnLineage: { fields } })).report.outputs;
    expect(output.columnLineage.value.edges).toHaveLength(100_000);
  });
});
