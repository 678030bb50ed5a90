import { readEvent } from '../../../../ingestors/formats/openlineage/index.js';
import { fillTemplate } from '../../../../src/model/facts/content.js';

export const SEED = { seed: 20_260_302, numRuns: 300 };

export const runEvent = (change = {}) => ({
  eventTime: '2025-01-01T00:00:00Z',
  eventType: 'COMPLETE',
  run: { runId: 'r' },
  job: { namespace: 'n', name: 'load' },
  ...change,
});

export const withRunFacets = (facets) => runEvent({ run: { runId: 'r', facets } });
export const withJobFacets = (facets) => runEvent({ job: { namespace: 'n', name: 'load', facets } });
export const withOutputFacets = (facets) => runEvent({ outputs: [{ namespace: 'n', name: 'b', facets }] });

export const read = (event): any => readEvent(event);

/** The text that the journal keeps for an event. */
export function journalText(event) {
  const { template, parts } = read(event).payload;
  return fillTemplate(template, (digest) => parts.find((part) => part.digest === digest).text);
}

export const journalled = (event) => JSON.parse(journalText(event));

export function reverseKeys(value) {
  if (Array.isArray(value)) return value.map(reverseKeys);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .toReversed()
      .map(([key, member]) => [key, reverseKeys(member)]),
  );
}
