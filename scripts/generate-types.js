// Writes types from schema.graphql, so that the compiler checks the code against the schema.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { codegen } from '@graphql-codegen/core';
import * as typescript from '@graphql-codegen/typescript';
import * as operations from '@graphql-codegen/typescript-operations';
import * as resolvers from '@graphql-codegen/typescript-resolvers';
import { buildASTSchema, parse, validate } from 'graphql';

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

function generate(plugins, options) {
  const names = Object.keys(plugins).map((name) => ({ [name]: {} }));
  return codegen({ filename: 'generated.ts', schema, documents: [], plugins: names, pluginMap: plugins, ...options });
}

writeFileSync(file('src/model/generated.ts'), await generate({ typescript }, { config }));
writeFileSync(file('src/api/graphql/generated.ts'), await generate({ typescript, resolvers }, { config }));

// The operations of the CLI and the client are strings in their source. src/client/operations.ts has the conventions.
const OPERATION = /(['`])((?:query|mutation|subscription) [A-Z]\w*(?:\(| \{).*?)\1/gs;
const FRAGMENT = /const (\w+) =\s+(['`])\.\.\. (on .*?)\2/gs;
const pascalCase = (constant) =>
  String(constant)
    .toLowerCase()
    .replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());

const source = readdirSync(file('src'), { recursive: true, encoding: 'utf8' })
  .filter((path) => /^(?:cli|client)\b.*(?<!generated)\.ts$/.test(path))
  .map((path) => readFileSync(file(`src/${path}`), 'utf8'))
  .join('\n');
const texts = [
  ...[...source.matchAll(OPERATION)].map(([, , text]) => text),
  ...[...source.matchAll(FRAGMENT)].map(([, constant, , text]) => `fragment ${pascalCase(constant)} ${text}`),
];
const document = parse(texts.join('\n').replace(/\$\{(\w+)\}/g, (_, constant) => `...${pascalCase(constant)}`));
const errors = validate(buildASTSchema(schema), document);
if (errors.length > 0) throw new Error(`These operations do not fit the schema:\n${errors.join('\n\n')}`);

const scalars = { ID: 'string', DateTime: { input: 'string | Date', output: 'string' }, JSON: 'unknown' };
const types = await generate(
  { operations },
  { documents: [{ document }], skipDocumentsValidation: true, config: { scalars, arrayInputCoercion: false } },
);
const [members, aliases] = [[], []];
for (const { operation, name } of document.definitions) {
  const type = name.value + pascalCase(operation ?? 'fragment');
  if (!operation) aliases.push(`export type ${name.value} = Widened<${type}>;`);
  else members.push(`  '${operation} ${name.value}': { result: Widened<${type}>; variables: ${type}Variables };`);
}
const lines = ["import type { Widened } from './operations.js';", types, ...aliases];
writeFileSync(
  file('src/client/generated.ts'),
  [...lines, 'export interface Operations {', ...members, '}\n'].join('\n'),
);
