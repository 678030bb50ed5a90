// Writes types from schema.graphql, so that the compiler checks the code against the schema.
import { readFileSync, writeFileSync } from 'node:fs';
import { codegen } from '@graphql-codegen/core';
import * as typescript from '@graphql-codegen/typescript';
import * as resolvers from '@graphql-codegen/typescript-resolvers';
import { parse } from 'graphql';

const file = (path) => new URL(`../${path}`, import.meta.url);
const schema = parse(readFileSync(file('schema.graphql'), 'utf8'));

// Each type that models.ts exports under a GraphQL type's name is what stands for that type at run time.
const models = readFileSync(file('src/api/graphql/models.ts'), 'utf8');
const mappers = Object.fromEntries(
  [...models.matchAll(/^export type (\w+)Model\b/gm)].map(([, name]) => [name, `./models.js#${name}Model`]),
);

const config = {
  mappers,
  contextType: './context.js#Context',
  scalars: { DateTime: 'number', JSON: 'unknown' },
  enumsAsTypes: true,
  useTypeImports: true,
  skipTypename: true,
  maybeValue: 'T | null | undefined',
  resolversNonOptionalTypename: false,
};

async function generate(path, plugins) {
  const names = Object.keys(plugins).map((name) => ({ [name]: {} }));
  const options = { filename: path, schema, documents: [], config, plugins: names, pluginMap: plugins };
  writeFileSync(file(path), await codegen(options));
}

await generate('src/model/generated.ts', { typescript });
await generate('src/api/graphql/generated.ts', { typescript, resolvers });
