import { type GraphQLResolveInfo, visit } from 'graphql';

/** False only if none of these fields is selected below this one. Every fragment counts, wherever it is spread. */
export function mayAskFor({ fieldNodes, fragments }: GraphQLResolveInfo, fields: readonly string[]): boolean {
  const named = new Set<string>();
  for (const node of [...fieldNodes, ...Object.values(fragments)]) {
    visit(node, { Field: ({ name }) => void named.add(name.value) });
  }
  return fields.some((field) => named.has(field));
}
