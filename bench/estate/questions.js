// What is asked of the estate, and declared on it. Both servers get the same.
import { median } from '../timing.js';
import { COLUMNS, LAYERS, NAMESPACE } from './events.js';

const QUESTIONS = 40;
const TEAMS = 50;
export const HUB_TAG = 'pii';
/** Declared on the report tables, so that a table's read has tags and owners to show. */
export const REPORT_LABELS = { tag: 'gold', owner: 'team:reporting' };

/** The last tables of the last layer. Their numbers begin no other table's, so a search finds as many at any size. */
export function reportTables(model) {
  return model.tables.slice(-Math.min(QUESTIONS, model.width));
}

export function searchWords(model) {
  return reportTables(model).map((name) => name.split('.').at(-1));
}

/** Upstream sets run from a few columns to hundreds, so these are the columns of a layer that are nearest the median size. */
export function typicalColumns(model, layer = LAYERS - 1) {
  const sized = model.tables
    .slice(layer * model.width, (layer + 1) * model.width)
    .flatMap((dataset) => COLUMNS.map((name) => ({ namespace: NAMESPACE, dataset, name })))
    .map((column) => ({ column, size: model.upstream(model.column(column)).columns.length }));
  const typical = median(sized.map(({ size }) => size));
  sized.sort((a, b) => Math.abs(a.size - typical) - Math.abs(b.size - typical));
  return sized.slice(0, QUESTIONS).map(({ column }) => column);
}

/** The source tables, dealt out among the teams. */
export function sourcesByTeam({ sourceTables }) {
  return new Map(
    sourceTables
      .slice(0, TEAMS)
      .map((_, team) => [`team:${team}`, sourceTables.filter((_, index) => index % TEAMS === team)]),
  );
}
