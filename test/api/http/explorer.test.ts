import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { buildSchema, parse, validate } from 'graphql';
import { exampleQueries } from '../../../src/api/http/explorer.js';
import { packagePath } from '../../../src/base/package-root.js';

const schema = buildSchema(readFileSync(packagePath('schema.graphql'), 'utf8'));

test.each(exampleQueries().map((query) => [query.split('\n')[0], query]))('is valid: %s', (_title, query) => {
  expect(validate(schema, parse(query))).toEqual([]);
});
