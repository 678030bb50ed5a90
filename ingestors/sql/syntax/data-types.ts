import { generateDataType } from '@polyglot-sql/sdk';
import type { Dialect } from './dialects.js';
import { grammarsOf } from './tokens.js';
import type { Body } from './tree.js';

export type DataType = Body<'column_def'>['data_type'];

/** A type as the dialect writes it, in lower case. */
export function typeText(type: DataType, dialect: Dialect): string | undefined {
  return generateDataType(type, grammarsOf(dialect)[0]).sql?.toLowerCase() || undefined;
}
