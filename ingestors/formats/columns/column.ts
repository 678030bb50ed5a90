// One row of an export.
import { InvalidInput } from '../../../src/base/errors.js';
import { describe } from '../../../src/model/facts/input.js';
import type { Row } from '../csv/table.js';
import type { SnapshotField } from '../snapshot/write.js';
import type { Heading } from './layout.js';
import { parseType } from './structs.js';

type Cells = Row<Heading>['cells'];

export interface Column {
  where: string;
  /** The start of the table's name, such as `shop.public.`. */
  prefix: string;
  dataset: string;
  /** The column's name, or for a nested field its dotted path. */
  path: string;
  isNested: boolean;
  position: number | undefined;
  field: SnapshotField;
}

/** How database clients write a null. */
const NULL = /^(?:null|\\N|<null>|\(null\)|\[null\])$/i;
const [YES, NO] = [/^(?:y|yes|t|true|1)$/i, /^(?:n|no|f|false|0)$/i];
const SYSTEM_SCHEMA = /^(?:information_schema|pg_(?:catalog|toast|internal|automv|temp_\d+))$/i;
const MYSQL_SCHEMA = /^(?:mysql|performance_schema|sys)$/;
const SIZED_BY_LENGTH = /^(?:n?(?:var)?char|character(?: varying)?|text|string|(?:var)?binary|bit(?: varying)?)$/i;
const SIZED_BY_DIGITS = /^(?:numeric|decimal|number)$/i;

function valueOf(cell: string | undefined): string | undefined {
  return cell === undefined || NULL.test(cell) ? undefined : cell;
}

function booleanOf(cell: string | undefined, heading: string): boolean | undefined {
  const text = valueOf(cell);
  if (text === undefined) return undefined;
  if (YES.test(text) || NO.test(text)) return YES.test(text);
  throw new InvalidInput(`${heading} must be YES or NO, but it is ${describe(text)}`);
}

/** A spreadsheet may group the digits, and pandas writes 255.0 in a column that has gaps. */
function numberOf(cell: string | undefined, heading: string): number | undefined {
  const text = valueOf(cell);
  if (text === undefined) return undefined;
  const [, digits] = /^(-?\d+|\d{1,3}(?:[,.'’\s]\d{3})+)(?:[.,]0{1,2})?$/.exec(text) ?? [];
  if (digits !== undefined) return Number(digits.replace(/[^\d-]/g, ''));
  const hint = /\dE\+\d/i.test(text) ? ', which a spreadsheet may have rounded. Give the file as it was exported' : '';
  throw new InvalidInput(`${heading} must be a whole number, but it is ${describe(text)}${hint}`);
}

function typeOf(cells: Cells): string | undefined {
  const [type, udt] = [valueOf(cells.fullType) ?? valueOf(cells.type), valueOf(cells.udt)];
  if (type === undefined || valueOf(cells.fullType)) return type;
  if (udt && type === 'ARRAY') return `${udt.replace(/^_/, '')}[]`;
  if (udt && type === 'USER-DEFINED') return udt;
  let sizes: (number | undefined)[] = [];
  if (SIZED_BY_LENGTH.test(type)) sizes = [numberOf(cells.length, 'character_maximum_length')];
  if (SIZED_BY_DIGITS.test(type)) {
    sizes = [numberOf(cells.precision, 'numeric_precision'), numberOf(cells.scale, 'numeric_scale') ?? 0];
  }
  return (sizes[0] ?? 0) > 0 ? `${type}(${sizes.join()})` : type;
}

function nullabilityOf({ nullable, notNull }: Cells): boolean | undefined {
  const isRequired = booleanOf(notNull, 'notnull');
  return isRequired === undefined ? booleanOf(nullable, 'is_nullable') : !isRequired;
}

/** Returns undefined for a system column or a dropped one. `databaseOf` gives the database, if the engine names one. */
export function readColumn(
  { where, cells }: Row<Heading>,
  databaseOf: (cell: string | undefined) => string | undefined,
): Column | undefined {
  const { schema, table, column } = cells;
  if (schema === undefined || table === undefined || column === undefined) {
    throw new InvalidInput(`it names no ${schema === undefined ? 'schema' : table === undefined ? 'table' : 'column'}`);
  }
  const database = databaseOf(valueOf(cells.database));
  const isSystem = SYSTEM_SCHEMA.test(schema) || (database === undefined && MYSQL_SCHEMA.test(schema));
  if (isSystem || valueOf(cells.deleted) || booleanOf(cells.pseudo, 'is_system_defined')) return undefined;

  const prefix = database === undefined ? `${schema}.` : `${database}.${schema}.`;
  const { path = column } = cells;
  const { type, fields } = parseType(typeOf(cells));
  return {
    where,
    prefix,
    dataset: prefix + table,
    path,
    isNested: path !== column,
    position: numberOf(cells.position, 'ordinal_position'),
    field: { name: column, type, nullable: nullabilityOf(cells), description: valueOf(cells.description), fields },
  };
}
