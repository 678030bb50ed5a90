import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { buildSchema, parse, validate } from 'graphql';
import { packagePath } from '../../src/base/package-root.js';
import { exampleQueries } from '../../src/server/explorer.js';

const schema = buildSchema(readFileSync(packagePath('schema.graphql'), 'utf8'));

test.each(exampleQueries().map((query) => [query.split('\n')[0], query]))('is valid: %s', (_title, query) => {
  expect(validate(schema, parse(query))).toEqual([]);
});
