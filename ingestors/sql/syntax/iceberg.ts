// Iceberg names a branch, a tag or a snapshot after its table, as in `crm.members.branch_review`.
import type { Dialect } from './dialects.js';
import type { Token } from './tokens.js';

const REFERENCE = /^(?:branch_.|tag_.|(?:snapshot_id|at_timestamp)_\d+$)/i;
const HAS_ICEBERG = /^(?:spark|databricks|hive|generic)$/;
const BEFORE_TABLE = /^(?:FROM|JOIN|USING|INTO|OVERWRITE|TABLE|UPDATE)$/;

export function mayBeReference(part: string, { name }: Dialect): boolean {
  return REFERENCE.test(part) && HAS_ICEBERG.test(name);
}

/** Drops the Iceberg reference from `catalog.db.table.branch_x`, since the parser refuses names of four parts. */
export function withoutFourthParts(tokens: Token[], dialect: Dialect): Token[] {
  if (!HAS_ICEBERG.test(dialect.name)) return tokens;
  const isFourth = (at: number): boolean =>
    [1, 3, 5].every((back) => tokens[at - back]?.type === 'DOT') &&
    BEFORE_TABLE.test(tokens[at - 7]?.word ?? '') &&
    mayBeReference(tokens[at]?.text ?? '', dialect);
  return tokens.filter((_, at) => !isFourth(at) && !isFourth(at + 1));
}
