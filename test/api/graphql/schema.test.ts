import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { buildSchema, findBreakingChanges } from 'graphql';
import { schema } from '../../../src/api/graphql/schema.js';

test('a program written against the core names keeps working', () => {
  const core = buildSchema(readFileSync(new URL('core-names.graphql', import.meta.url), 'utf8'));
  expect(findBreakingChanges(core, schema)).toEqual([]);
});

test('every type, field and enum value has a description', () => {
  const types = Object.values(schema.getTypeMap()).filter(({ name }) => !name.startsWith('__'));
  const parts = types.flatMap((type) => [
    [type.name, type],
    ...[...Object.values(type.getFields?.() ?? {}), ...(type.getValues?.() ?? [])].map((part) => [
      `${type.name}.${part.name}`,
      part,
    ]),
  ]);
  expect(parts.length).toBeGreaterThan(500);
  expect(parts.filter(([, { description }]) => !description).map(([name]) => name)).toEqual([]);
});
