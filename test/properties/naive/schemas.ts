// Replays every report about a dataset, oldest first, to find its columns, its drift and whether it is there.
import { unique } from './lists.js';

// Only the spellings that the generated histories use.
const SYNONYMS = { integer: 'int', long: 'bigint', string: 'text' };
const meaning = (type) => SYNONYMS[type.toLowerCase()] ?? type.toLowerCase();
const differ = (a, b) => Boolean(a && b) && meaning(a) !== meaning(b);
const widens = (before, after) => meaning(before) === 'int' && meaning(after) === 'bigint';
const find = (fields, id) => fields?.find(({ column }) => column === id);

/** Records a change, unless it is the last one recorded of that aspect: then another source noticed it first. */
function tell(table, { fact }, kind, asset, breaking, aspect, outcome) {
  if (table.told.get(`${asset} ${aspect}`) === outcome) return;
  table.told.set(`${asset} ${aspect}`, outcome);
  table.drift.push({ time: fact.time, kind, asset, breaking, outcome });
}

function changeColumns(table, { fact, kind, fields, before, removes, listed }) {
  for (const field of fields) {
    if (!table.columns.has(field.column)) table.columns.set(field.column, { first: { fact, fields } });
    const [column, was] = [table.columns.get(field.column), find(before, field.column)];
    if (kind === 'SNAPSHOT' || (kind !== 'SIGHTING' && !was)) column.removed = undefined;
    // A source overrides the others only with what it has not said before.
    const retyped = kind === 'SIGHTING' ? differ(was?.type, field.type) : was?.type !== field.type;
    if (retyped || !column.type) column.type = field.type ?? column.type;
    if (was?.nullable !== field.nullable) column.nullable = field.nullable ?? column.nullable;
  }
  const answersFor = kind === 'SNAPSHOT' ? [...table.columns.keys()] : (before ?? []).map(({ column }) => column);
  for (const id of removes ? answersFor : []) if (!find(listed, id)) table.columns.get(id).removed ??= fact;
}

/** Two ways to be alike in position: as far after the same neighbour, or else as far from the start. */
const POSITIONS = [
  (list, index, others) => {
    const neighbour = list.slice(0, index).findLastIndex(({ column }) => find(others, column));
    return `${index - neighbour} after ${list[neighbour]?.column}`;
  },
  (_, index) => index,
];

function noticeRenames(table, report) {
  const { fields, before, changed, removes } = report;
  const taken = [];
  // A reader may meet the new column first, without the old one, before the source that removes the old one says so.
  function isNew(from, to) {
    const { first } = table.columns.get(to.column);
    return (
      first.fact === report.fact || (removes && first.fact.order > changed.order && !find(first.fields, from.column))
    );
  }
  for (const position of POSITIONS) {
    for (const [index, to] of fields.entries()) {
      if (find(before, to.column) || table.renames.some((rename) => rename.to === to.column)) continue;
      const from = before.find(
        ({ column }, i) => !find(fields, column) && position(before, i, fields) === position(fields, index, before),
      );
      if (!from || taken.includes(from) || differ(from.type, to.type) || !isNew(from, to)) continue;
      taken.push(from);
      table.renames.push({ from: from.column, to: to.column });
      if (!removes) tell(table, report, 'RENAME_SUSPECTED', from.column, true, 'renamed', to.column);
    }
  }
}

function noticeDrift(table, report) {
  const { kind, dataset, fields, before, removes } = report;
  for (const { column, type, nullable } of fields) {
    const was = find(before, column);
    if (!was && kind !== 'SIGHTING') tell(table, report, 'COLUMN_ADDED', column, false, 'there', true);
    if (differ(was?.type, type)) {
      tell(table, report, 'TYPE_CHANGED', column, !widens(was.type, type), 'type', meaning(type));
    }
    if (nullable !== undefined && was?.nullable === !nullable) {
      tell(table, report, 'NULLABILITY_CHANGED', column, true, 'nullable', nullable);
    }
  }
  if (!removes) return;
  for (const { column } of before.filter((was) => !find(fields, was.column))) {
    tell(table, report, 'COLUMN_REMOVED', column, true, 'there', false);
    // A suspicion gives way to the real removal and addition that tell the same. A removal tells of one new name only.
    const successor = fields.findLast((field) =>
      table.renames.some(({ from, to }) => from === column && to === field.column),
    );
    const toldAgain = ({ kind, outcome }) => kind === 'RENAME_SUSPECTED' && outcome === successor?.column;
    table.drift = table.drift.filter((change) => !toldAgain(change));
  }
  const order = (list, others) => list.flatMap(({ column }) => (find(others, column) ? column : [])).join();
  if (order(fields, before) !== order(before, fields)) {
    tell(table, report, 'COLUMNS_REORDERED', dataset, false, 'order', order(fields, before));
  }
}

/** What a source's next report is compared with. What this one leaves unsaid stays as it was. */
function remembered({ kind, fields, before = [], removes }) {
  const kept = removes || kind === 'SIGHTING' ? [] : before;
  return unique([...kept, ...fields].map(({ column }) => column)).map((column) => {
    const [was, is] = [find(before, column), find(fields, column)];
    return { column, type: is?.type ?? was?.type, nullable: is?.nullable ?? was?.nullable };
  });
}

function takeFields(table, { fact, kind, name, source, dataset, fields: given }, reports, names) {
  const track = `${kind} ${source} ${name}`;
  const previous = table.previous.get(track);
  const identified = (list) =>
    list.flatMap((field) => names.columns(dataset, field.name).map((column) => ({ ...field, column })));
  const fields = identified(given);
  // A snapshot lacks only what it lists under none of the dataset's names.
  const listed =
    kind === 'SNAPSHOT' ? identified(reports.flatMap((one) => (one.fact === fact ? one.fields : []))) : fields;
  const removes = kind === 'SNAPSHOT' || (kind !== 'SIGHTING' && fields.some(({ type }) => type));
  const report = { fact, kind, dataset, fields, listed, removes, before: previous?.fields, changed: previous?.changed };
  changeColumns(table, report);
  if (previous) {
    noticeRenames(table, report);
    noticeDrift(table, report);
  }
  const text = JSON.stringify(given);
  table.previous.set(track, {
    text,
    fields: remembered(report),
    changed: previous?.text === text ? previous.changed : fact,
  });
}

/** Within one fact: what its event saw, then what its run wrote, each by the name it was reported under. */
const inTurn = (a, b) => a.fact.order - b.fact.order || (a.ofRun ?? 0) - (b.ofRun ?? 0) || (a.name < b.name ? -1 : 1);

/** The state of one dataset after these reports, which are all about it. */
export function replay(reports, names) {
  const table = {
    removed: undefined,
    columns: new Map(),
    drift: [],
    renames: [],
    previous: new Map(),
    told: new Map(),
  };
  let lastAlive = -1;
  for (const report of reports.toSorted(inTurn)) {
    const { fact, kind, dataset } = report;
    if (kind === 'REMOVAL') {
      if (table.removed || lastAlive > (report.asked ?? fact).order) continue;
      table.removed = fact;
      tell(table, report, 'DATASET_REMOVED', dataset, true, 'there', false);
      continue;
    }
    if (kind !== 'SIGHTING') {
      if (table.removed) tell(table, report, 'DATASET_RESTORED', dataset, false, 'there', true);
      [table.removed, lastAlive] = [undefined, fact.order];
    }
    if (report.fields.length > 0) takeFields(table, report, reports, names);
  }
  return table;
}
