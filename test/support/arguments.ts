import { getNamedType, isEnumType, isInputObjectType, isNonNullType } from 'graphql';

/** The least that the schema accepts. Most of it is refused later, as naming nothing. */
function valueOf(type) {
  const named = getNamedType(type);
  if (String(type).startsWith('[')) return '[]';
  if (isEnumType(named)) return named.getValues()[0].name;
  if (!isInputObjectType(named)) return { DateTime: '"2025-01-01"', Int: '1', Boolean: 'true' }[named.name] ?? '" "';
  const fields = Object.values(named.getFields());
  return `{${argumentsOf(named.isOneOf ? fields.slice(0, 1) : fields.filter((field) => isNonNullType(field.type)))}}`;
}
export const argumentsOf = (fields) => fields.map(({ name, type }) => `${name}: ${valueOf(type)}`).join(' ');
