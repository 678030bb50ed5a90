// Checks the console's operations against schema.graphql, and writes their texts and types.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { codegen } from '@graphql-codegen/core';
import * as documents from '@graphql-codegen/typed-document-node';
import * as operations from '@graphql-codegen/typescript-operations';
import { buildASTSchema, parse, validate } from 'graphql';

const file = (path) => new URL(path, import.meta.url);
const schema = parse(readFileSync(file('../schema.graphql'), 'utf8'));
const document = parse(
  readdirSync(file('src'), { recursive: true })
    .filter((name) => name.endsWith('.graphql'))
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((name) => readFileSync(file(`src/${name}`), 'utf8'))
    .join('\n'),
);

const errors = validate(buildASTSchema(schema), document);
if (errors.length > 0) throw new Error(`The console's operations do not fit the schema:\n${errors.join('\n\n')}`);

const plugins = { operations, documents };
const text = await codegen({
  filename: 'generated.ts',
  schema,
  documents: [{ document }],
  skipDocumentsValidation: true,
  config: { scalars: { DateTime: 'string', JSON: 'unknown' }, documentMode: 'string', useTypeImports: true },
  plugins: Object.keys(plugins).map((name) => ({ [name]: {} })),
  pluginMap: plugins,
});
writeFileSync(file('src/api/generated.ts'), text);
