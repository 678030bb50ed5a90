import { by, getOrAdd, groupBy } from '../../base/collections.js';
import { byFields } from '../../base/fields.js';
import { type Dated, FOREVER, type Micros, overlap } from '../../base/time.js';
import { type ColumnState, columnKey, type Declaration } from '../../model/graph/state.js';
import { type Spellings, unquoted } from '../../model/schemas/spellings.js';
import { type AimedDeclaration, namedColumns } from '../../store/documents/subjects.js';
import type { Group } from '../identity/links.js';
import type { SchemaColumn, SchemaHistory } from '../schemas/schema-history.js';
import { overlay } from './value-periods.js';

export interface ColumnEvidence {
  group: Group;
  history: SchemaHistory;
  spellings: Spellings;
  declarations: readonly AimedDeclaration[];
  /** Gives what the policy declares on the column with this name. */
  assigned: (column: string) => Declaration[];
  /** Columns that a RENAME brought over. */
  copied: readonly [spelling: string, since: Micros][];
  /** Descriptions from writers whose runs have not completed, which outrank those of readers. */
  streamed: readonly (Dated<string> & { column: string })[];
}

/** Groups items by the id of each column that their spelling may mean. */
function byColumn<T extends { column?: string }>(
  items: readonly T[],
  spellings: Spellings,
): Map<string, Omit<T, 'column'>[]> {
  const found = new Map<string, Omit<T, 'column'>[]>();
  for (const { column, ...item } of items) {
    for (const id of column === undefined ? [] : spellings.idsOf(column)) getOrAdd(found, id, () => []).push(item);
  }
  return found;
}

/** Finds the struct of a column that only lineage names: the column with the longest prefix of its dotted name. */
function enclosing(name: string, spellings: Spellings, isColumn: (id: string) => boolean): string | undefined {
  for (let dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
    const id = spellings.idsOf(name.slice(0, dot)).find(isColumn);
    if (id !== undefined) return id;
  }
  return undefined;
}

function covered(declarations: readonly Declaration[], origin: string, awaitingReview: boolean): Declaration[] {
  return declarations.map((declaration) => {
    const { column = origin, distance = 0, awaitingReview: already = false } = declaration.cover ?? {};
    return { ...declaration, cover: { column, distance: distance + 1, awaitingReview: already || awaitingReview } };
  });
}

/** The declarations that a renamed column gets from its old name. Blocks could hide a tag, so they await the review. */
function throughRename(
  { from, statuses }: NonNullable<ColumnState['rename']>,
  declarations: readonly Declaration[],
): Declaration[] {
  return statuses.flatMap(({ at, value: status }, index) => {
    if (status === 'REJECTED') return [];
    const until = statuses[index + 1]?.at ?? FOREVER;
    return covered(declarations, from, status === 'AWAITING_REVIEW')
      .filter(({ kind }) => kind === 'tag' || kind === 'owner' || status === 'CONFIRMED')
      .map((declaration) => overlap(declaration, { since: at, until }))
      .filter((declaration) => declaration.since < declaration.until);
  });
}

/** Adds to each column what is declared on its struct, and on its name before a likely rename. */
function spreadCover(columns: readonly ColumnState[]): void {
  const waiting = new Map(columns.map((column) => [column.key, column]));
  const all = new Map(waiting);
  const declaredOn = (key: string): Declaration[] => {
    const column = all.get(key);
    if (column && waiting.delete(key)) {
      const { parent, rename } = column;
      column.declarations = [
        ...column.declarations,
        ...(parent === undefined ? [] : covered(declaredOn(parent), parent, false)),
        ...(rename ? throughRename(rename, declaredOn(rename.from)) : []),
      ];
    }
    return column?.declarations ?? [];
  };
  for (const { key } of columns) declaredOn(key);
}

/** All columns of a dataset: those of its schema in their order, then the others by name. */
export function deriveColumns(evidence: ColumnEvidence): ColumnState[] {
  const { group, history, spellings, declarations, assigned, copied } = evidence;
  const keyOf = (id: string): string => columnKey(group[0].key, id);
  const aimed = declarations.flatMap(({ column, since }) => (column === undefined ? [] : [[column, since] as const]));
  const cited = group.flatMap((subject) => Object.values(subject.cited ?? {}).flat());
  const mentions = [...group.flatMap(namedColumns), ...cited, ...aimed, ...copied]
    .flatMap(([spelling, since]) => spellings.idsOf(spelling).map((id) => ({ id, spelling, since })))
    .sort(byFields('since', 'spelling'));
  const firstMentions = new Map([...groupBy(mentions, ({ id }) => id)].map(([id, [first]]) => [id, first]));
  const declared = byColumn(declarations, spellings);
  const descriptions = group.flatMap((subject) => subject.descriptions);
  const edits = byColumn(descriptions, spellings);
  const streamed = byColumn(evidence.streamed, spellings);
  const verdicts = byColumn(group.flatMap(({ renameVerdicts }) => renameVerdicts).sort(by(({ at }) => at)), spellings);

  const isColumn = (id: string): boolean => history.columns.has(id) || firstMentions.has(id);
  const stateOf = (id: string, name: string, listed?: SchemaColumn): ColumnState => {
    const shapes = [...(listed?.shapes ?? [])];
    const since = Math.min(shapes[0]?.at ?? FOREVER, firstMentions.get(id)?.since ?? FOREVER);
    const parent = listed ? listed.parent : enclosing(name, spellings, isColumn);
    const listings = shapes.map(({ at, value }) => ({ at, value: value.description ?? null }));
    const reported = streamed.has(id)
      ? [...overlay(listings, []), ...(streamed.get(id) ?? [])].sort(by(({ at }) => at))
      : listings;
    const renamedFrom = listed?.renamedFrom;
    // The rename counts from the column's first mention, so that none of its edges ever lacks the old tags.
    const opened = { at: since, value: 'AWAITING_REVIEW' } as const;
    return {
      kind: 'column',
      key: keyOf(id),
      name,
      since,
      life: [since, ...(listed?.flips ?? [])],
      parent: parent === undefined ? undefined : keyOf(parent),
      shapes,
      descriptions: overlay(reported, edits.get(id) ?? []),
      declarations: [...(declared.get(id) ?? []), ...assigned(name)],
      rename:
        renamedFrom === undefined
          ? undefined
          : { from: keyOf(renamedFrom), statuses: [opened, ...(verdicts.get(id) ?? [])] },
    };
  };

  const inSchema = [...history.columns.values()].sort(by(({ shapes }) => shapes.at(-1)?.value.position ?? 0));
  const others = [...firstMentions.values()].filter(({ id }) => !history.columns.has(id)).sort(by(({ id }) => id));
  const columns = [
    ...inSchema.map((column) => stateOf(column.id, column.name, column)),
    ...others.map(({ id, spelling }) => stateOf(id, unquoted(spelling))),
  ];
  spreadCover(columns);
  return columns;
}
