// Replays every report about a dataset, oldest first, to find its columns, its drift and whether it is there.
import { unique } from './lists.js';

// Only the spellings that the generated histories use.
const SYNONYMS = { int4: 'int', integer: 'int', long: 'bigint', string: 'text' };
const meaning = (type) => type && (SYNONYMS[type.toLowerCase()] ?? type.toLowerCase());
const widens = (before, after) => meaning(before) === 'int' && meaning(after) === 'bigint';

/** The state of one dataset after these reports, which are all about it. */
export function replay(reports, names) {
  const table = { removed: undefined, columns: new Map(), drift: [], renames: [] };
  const previous = new Map();
  const told = new Map();
  let lastWritten = -1;

  /** Records a change unless it is the last one recorded of that aspect, which another source noticed first. */
  function tell(fact, kind, asset, breaking, aspect, value) {
    if (told.get(`${asset} ${aspect}`) === value) return;
    told.set(`${asset} ${aspect}`, value);
    table.drift.push({ time: fact.time, kind, asset, breaking });
  }

  function changeColumns({ fact, kind }, fields, before, removes) {
    for (const field of fields) {
      const known = table.columns.get(field.column);
      const was = before?.find(({ column }) => column === field.column);
      const column = known ?? {};
      table.columns.set(field.column, column);
      if (kind === 'SNAPSHOT' || (kind !== 'SIGHTING' && !was)) column.removed = undefined;
      if (field.type && (kind === 'SNAPSHOT' || !column.type || meaning(was?.type) !== meaning(field.type)))
        column.type = field.type;
      column.nullable = field.nullable ?? column.nullable;
      column.spelling = field.name;
    }
    const candidates = kind === 'SNAPSHOT' ? [...table.columns.keys()] : (before ?? []).map(({ column }) => column);
    for (const id of removes ? candidates : []) {
      if (!fields.some(({ column }) => column === id)) table.columns.get(id).removed ??= fact;
    }
  }

  function noticeDrift({ fact, kind, dataset }, fields, before, removes) {
    const within = (list) => (field) => list.some(({ column }) => column === field.column);
    for (const [position, field] of fields.entries()) {
      const was = before.find(({ column }) => column === field.column);
      if (!was && kind !== 'SIGHTING') tell(fact, 'COLUMN_ADDED', field.column, false, 'there', true);
      if (was?.type && field.type && meaning(was.type) !== meaning(field.type)) {
        tell(fact, 'TYPE_CHANGED', field.column, !widens(was.type, field.type), 'type', meaning(field.type));
      }
      if (was?.nullable !== undefined && field.nullable !== undefined && was.nullable !== field.nullable) {
        tell(fact, 'NULLABILITY_CHANGED', field.column, true, 'nullable', field.nullable);
      }
      const old = before[position];
      if (
        old &&
        !within(fields)(old) &&
        !table.columns.has(field.column) &&
        meaning(old.type) === meaning(field.type)
      ) {
        table.renames.push({ fact, from: old.column, to: field.column, suspected: !removes });
        if (!removes) tell(fact, 'RENAME_SUSPECTED', field.column, true, 'renamed', old.column);
      }
    }
    if (!removes) return;
    for (const was of before) if (!within(fields)(was)) tell(fact, 'COLUMN_REMOVED', was.column, true, 'there', false);
    const order = (list) => list.map(({ column }) => column).join();
    if (order(fields.filter(within(before))) !== order(before.filter(within(fields)))) {
      tell(fact, 'COLUMNS_REORDERED', dataset, false, 'order', order(fields));
    }
  }

  for (const report of reports) {
    const { fact, kind, dataset } = report;
    if (kind === 'REMOVAL') {
      if (table.removed || lastWritten > (report.asked ?? fact).order) continue;
      table.removed = fact;
      tell(fact, 'DATASET_REMOVED', dataset, true, 'there', false);
      continue;
    }
    if (kind === 'WRITE') lastWritten = fact.order;
    if (kind !== 'SIGHTING' && table.removed) {
      table.removed = undefined;
      tell(fact, 'DATASET_RESTORED', dataset, false, 'there', true);
    }
    if (report.fields.length === 0) continue;

    const fields = report.fields.flatMap((field) =>
      names.columns(dataset, field.name).map((column) => ({ ...field, column })),
    );
    const before = previous.get(`${kind} ${report.source}`);
    const typed = fields.some(({ type }) => type);
    const removes = kind === 'SNAPSHOT' || (kind !== 'SIGHTING' && typed);
    if (before) noticeDrift(report, fields, before, removes);
    changeColumns(report, fields, before, removes);
    previous.set(`${kind} ${report.source}`, remembered(before ?? [], fields, kind === 'SNAPSHOT' || typed));
  }

  // A suspicion gives way to the real removal and addition that later tell the same.
  const toldAgain = ({ from, to, fact }) =>
    [
      ['COLUMN_REMOVED', from],
      ['COLUMN_ADDED', to],
    ].every(([kind, asset]) =>
      table.drift.some((change) => change.kind === kind && change.asset === asset && change.time >= fact.time),
    );
  const replaced = table.renames.filter((rename) => rename.suspected && toldAgain(rename)).map(({ to }) => to);
  table.drift = table.drift.filter(({ kind, asset }) => kind !== 'RENAME_SUSPECTED' || !replaced.includes(asset));
  return table;
}

/** What a source's next report is compared with. What this one leaves unsaid stays as it was. */
function remembered(before, fields, whole) {
  const find = (list, id) => list.find(({ column }) => column === id);
  const ids = unique([...(whole ? [] : before), ...fields].map(({ column }) => column));
  return ids.map((column) => {
    const [was, is] = [find(before, column), find(fields, column)];
    return { column, type: is?.type ?? was?.type, nullable: is?.nullable ?? was?.nullable };
  });
}
