// Resolves a table name to a CTE, a table that the script made, or a table of the catalog.
import { listed } from '../../../src/base/text.js';
import type { Identifier } from '../syntax/tree.js';
import type { Analysis, Surroundings } from './analysis.js';
import { anyColumns, eitherContents } from './contents.js';
import { BLIND, blindTo, JOIN, markTable, merge, NOTHING, OPAQUE, through } from './flow.js';
import { isTemporary } from './local-tables.js';
import { flowOf, type Item, isColumn, isOpen, leading, type Relation, unlistedColumns, without } from './relation.js';

const SYSTEM_TABLE =
  /(?:^|\.)(?:pg_catalog|information_schema|sys)\.|^pg_(?:class|namespace|attribute|tables|views|type|proc|indexes|inherits|constraint|roles)$|^sysobjects$/i;

export function nameText(name: readonly Identifier[]): string {
  const text = name.map((part) => part.name).join('.');
  // A path is a literal, and may hold a credential.
  return text.includes('/') ? 'a file' : text;
}

export function unknownRelation(label: string): Relation {
  return { items: [unlistedColumns(label, OPAQUE)], rows: through(OPAQUE, JOIN) };
}

export function cteNamed([name, ...more]: readonly Identifier[], around: Surroundings): Relation | undefined {
  if (!name || more.length > 0) return undefined;
  for (let at: Surroundings | undefined = around; at; at = at.parent) {
    const cte = at.ctes?.get(name.name.toLowerCase());
    if (cte) return cte;
  }
  return undefined;
}

export function readTable(name: readonly Identifier[], around: Surroundings): Relation {
  const { analysis } = around;
  const cte = cteNamed(name, around);
  if (cte) return cte;
  const local = analysis.local(name);
  local?.refresh?.();
  const contents = local && analysis.state.get(local);
  if (!local || !contents) return readPermanent(name, analysis);
  local.read = true;
  const isShared = local.isAppendOnly || (contents.mayBeAbsent && analysis.catalog.knows(name));
  return isShared ? (eitherContents(readPermanent(name, analysis), contents) as Relation) : contents;
}

function readPermanent(name: readonly Identifier[], analysis: Analysis): Relation {
  const text = nameText(name);
  const matches = analysis.catalog.matches(name);
  if (matches.length > 1) {
    const names = listed(matches.map((table) => table.name).sort());
    analysis.gap('UNKNOWN_TABLE', `The table ${text} may be any of ${names}.`);
    const flow = merge(matches.map((table) => markTable(table, BLIND)));
    return { items: [unlistedColumns(text, flow)], rows: through(flow, JOIN) };
  }
  if (matches.length === 0 && /^(?:sys\.)?dual$/i.test(text)) return { items: [], rows: NOTHING };
  // Routines often query system tables, which are no datasets. Statistics tables do count, since they hold user values.
  const isOwn = SYSTEM_TABLE.test(text) && !/stat/i.test(text) && !analysis.catalog.knows(name);
  if (isOwn && (analysis.variables.isInBlock || !analysis.state.isCertain)) return anyColumns(NOTHING);
  const table = matches[0] ?? (isTemporary(name) ? undefined : analysis.catalog.addUnlisted(name));
  if (table) {
    analysis.catalog.read.add(table);
    return analysis.catalog.relationOf(table);
  }
  analysis.gap(
    'UNKNOWN_TABLE',
    isTemporary(name) ? `The temporary table ${text} is made elsewhere.` : `The full name of ${text} is not known.`,
  );
  return unknownRelation(text);
}

/** Renames the first columns by a list such as `t (a, b)`. `whole` says that the list names all columns. */
export function renamed(
  items: Item[],
  list: readonly Identifier[],
  analysis: Analysis,
  whole: boolean = false,
): Item[] {
  if (list.length === 0) return items;
  const names = list.map((name) => analysis.spell(name));
  const certain = leading(items);
  const known = certain.map((column, index) => ({ ...column, name: names[index] ?? column.name }));
  const others = items.filter((item) => isColumn(item) || item.open).slice(certain.length);
  if (names.length <= certain.length) return [...known, ...others];

  reportUnplaced(others, analysis);
  const flow = blindTo([flowOf(others)]);
  const more =
    others.some(isOpen) && (!whole || analysis.dialect.oneDatabase)
      ? [without(unlistedColumns(others.find(isOpen)?.label ?? '', flow), names)]
      : [];
  return [...known, ...names.slice(certain.length).map((name) => ({ name, flow })), ...more];
}

/** Says why columns could not be matched by position. */
export function reportUnplaced(lost: readonly Item[], analysis: Analysis): void {
  const open = lost.filter(isOpen);
  for (const { label } of open) analysis.gap('UNEXPANDED_STAR', `The columns of ${label} are not all known.`);
  if (open.length === 0) {
    analysis.gap('UNKNOWN_COLUMN', 'Two lists of columns that are matched by position differ in length.');
  }
}
