// Adds up what the statements write to each table, and puts it in the answer's form.
import { by, getOrAdd, unique } from '../../src/common/collections.js';
import type { Name } from '../../src/facts/reports.js';
import type { ParsedInput, ParsedOutput, SqlTable } from '../../src/facts/sql.js';
import type { Analysis } from './analysis.js';
import { ANY_TABLE, BLIND, type Flow, merge, NOTHING, transformationsOf } from './flow.js';
import type { Column } from './relation.js';
import type { Write } from './writing.js';

export const byName = by<Name>(
  ({ namespace }) => namespace,
  ({ name }) => name,
);

interface Output {
  columns: Map<string, Flow>;
  rows: Flow;
  complete: boolean;
  defines?: true;
}

export function namesOf(tables: Iterable<Name>): Name[] {
  return unique(tables)
    .map(({ namespace, name }) => ({ namespace, name }))
    .sort(byName);
}

function inputsOf(flow: Flow): ParsedInput[] {
  const inputs = [...flow].flatMap(([{ table, field }, marks]) =>
    table && field !== undefined
      ? [{ namespace: table.namespace, name: table.name, field, transformations: transformationsOf(marks) }]
      : [],
  );
  return inputs.sort((a, b) => byName(a, b) || by<ParsedInput>(({ field }) => field)(a, b));
}

export class Outputs {
  private readonly outputs = new Map<SqlTable, Output>();

  constructor(private readonly analysis: Analysis) {}

  has(table: SqlTable): boolean {
    return this.outputs.has(table);
  }

  add(table: SqlTable, write: Omit<Write, 'target'>, defines?: true): void {
    const output = getOrAdd(this.outputs, table, (): Output => ({ columns: new Map(), rows: NOTHING, complete: true }));
    output.rows = this.analysis.charge(merge([output.rows, write.rows]));
    output.complete &&= write.complete;
    output.defines ??= defines;

    const listed = new Set(table.columns?.map(({ name }) => name));
    const spellings = new Map([...output.columns.keys(), ...listed].map((name) => [name.toLowerCase(), name]));
    this.analysis.spend(spellings.size);
    const put = (column: Column, path: string): void => {
      const name = listed.has(path) ? path : getOrAdd(spellings, path.toLowerCase(), () => path);
      // What flows into a struct covers all its fields, so it is split wherever the schema has them.
      const fields = column.built ? (column.fields ?? []) : [];
      const splits = fields.length > 0 && fields.every((field) => spellings.has(`${name}.${field.name}`.toLowerCase()));
      output.columns.set(
        name,
        this.analysis.charge(merge([output.columns.get(name) ?? NOTHING, splits ? NOTHING : column.flow])),
      );
      if (splits) for (const field of fields) put(field, `${name}.${field.name}`);
    };
    for (const column of write.columns) put(column, column.name);
  }

  /** `doubt` is what statements that were not followed may have done to any output. */
  answer(doubt: Flow): ParsedOutput[] {
    const answers = [...this.outputs].map(
      ([{ namespace, name }, { columns, rows, complete, defines }]): ParsedOutput => {
        const all = merge([rows, doubt, ...columns.values()]);
        const tablesOf = (marks: number): Name[] =>
          namesOf([...all].flatMap(([{ table }, own]) => (table && own & marks ? [table] : [])));
        const reads = tablesOf(~0);
        return {
          namespace,
          name,
          columns: [...columns]
            .map(([name, flow]) => ({ name, inputs: inputsOf(flow) }))
            .sort(by((column) => column.name)),
          allColumns: complete && doubt.size === 0,
          ...(defines && complete && doubt.size === 0 && { defines }),
          dataset: inputsOf(rows),
          reads,
          blind: all.has(ANY_TABLE) ? reads : tablesOf(BLIND),
        };
      },
    );
    return answers.sort(byName);
  }
}
