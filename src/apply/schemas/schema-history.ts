import { isDeepStrictEqual } from 'node:util';
import { indexBy } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Dated, Micros } from '../../base/time.js';
import type { Field } from '../../model/facts/reports.js';
import { type ColumnShape, columnKey, type DatasetState, type SchemaSource } from '../../model/graph/state.js';
import { type Drift, type DriftDetail, driftOf } from '../../model/schemas/drift.js';
import { isWidening, standardType, typesDiffer } from '../../model/schemas/types.js';
import { likelyRenames } from './renames.js';

export interface ListedField extends Field {
  id: string;
}

export interface SchemaReport {
  /** Names the source and the name it reported under. A report is compared with the previous one of its track. */
  track: string;
  source: SchemaSource;
  stamp: Stamp;
  fields: ListedField[];
  /** The ids of columns that the same snapshot lists only under another of the dataset's names. */
  spared: string[];
}

/** A column that some schema has listed. */
export interface SchemaColumn extends ListedField {
  /** The report that first listed the column. */
  first: { stamp: Stamp; ids: Set<string> };
  removed: boolean;
  /** When the column was removed, restored, and so on. */
  flips: Micros[];
  shapes: Dated<ColumnShape>[];
  renamedFrom?: string;
}

interface Baseline {
  /** When the source first reported its current schema. */
  stamp: Stamp;
  reported: ListedField[];
  listed: ListedField[];
  /** As `listed`, with the columns that an earlier report listed and a report without types left out. */
  known: Map<string, ListedField>;
}

/** A report, with the previous one of its source. */
interface Comparison extends SchemaReport {
  previous: Baseline | undefined;
  /** The report may bring a removed column back. */
  authoritative: boolean;
  /** A column that the report lacks counts as removed. */
  whole: boolean;
}

const partOf = (id: string): string => columnKey('', id);
const nullability = (nullable: boolean): string => (nullable ? 'NULL' : 'NOT NULL');

/** Folds a dataset's schema reports, oldest first, into its columns, versions and drift. */
export class SchemaHistory {
  readonly columns = new Map<string, SchemaColumn>();
  readonly versions: DatasetState['versions'] = [];
  drift: Drift[] = [];
  private order: SchemaColumn[] = [];
  private readonly baselines = new Map<string, Baseline>();
  private readonly firstBaselines = new Map<readonly ListedField[], Baseline>();
  /** The outcome of the last drift of each kind on each column, so that a second source does not record it again. */
  private readonly recorded = new Map<string, string>();
  private outline = '';

  /** True if the report changed which columns there are. */
  apply(report: SchemaReport): boolean {
    const { kind } = report.source;
    const authoritative = kind !== 'SIGHTING';
    const whole = kind === 'SNAPSHOT' || (authoritative && report.fields.some(({ type }) => type !== undefined));
    const comparison = { ...report, authoritative, whole, previous: this.baselines.get(report.track) };
    // A table may have thousands of readers, and a new one that sees a known schema only gets its baseline.
    const cached = this.firstBaselines.get(report.fields);
    if (cached && !authoritative && !comparison.previous) {
      this.baselines.set(report.track, { ...cached, stamp: report.stamp });
      return false;
    }
    const flipped = [this.enter(comparison), this.remove(comparison)].includes(true);
    this.findRenames(comparison);
    this.recordDrift(comparison);
    this.rebase(comparison);
    if (!comparison.previous) this.firstBaselines.set(report.fields, this.baselines.get(report.track) as Baseline);
    if (authoritative || flipped || report.fields.some((field) => this.hasNewShape(field))) {
      this.recordShapes(comparison);
    }
    return flipped;
  }

  private column(id: string): SchemaColumn {
    return this.columns.get(id) as SchemaColumn;
  }

  private flip(column: SchemaColumn, stamp: Stamp): void {
    column.removed = !column.removed;
    column.flips.push(timeOf(stamp));
  }

  private enter({ fields, stamp, source, previous, authoritative, whole }: Comparison): boolean {
    let first: SchemaColumn['first'] | undefined;
    let flipped = false;
    for (const field of fields) {
      const column = this.columns.get(field.id);
      const before = previous?.known.get(field.id);
      if (!column) {
        first ??= { stamp, ids: new Set(fields.map(({ id }) => id)) };
        const { id, name, parent, type, nullable, description } = field;
        this.columns.set(id, {
          id,
          name,
          parent,
          type,
          nullable,
          description,
          first,
          removed: false,
          flips: [],
          shapes: [],
        });
        this.order.push(this.column(field.id));
        flipped = true;
        continue;
      }
      if (column.removed && (source.kind === 'SNAPSHOT' || (authoritative && !before))) {
        this.flip(column, stamp);
        flipped = true;
      }
      // A source overrides the others only with a value that differs from its own previous report.
      for (const property of ['name', 'parent', 'type', 'nullable', 'description'] as const) {
        const overrides = authoritative
          ? field[property] !== before?.[property]
          : property === 'type' && typesDiffer(before?.type, field.type);
        if (field[property] !== undefined && (overrides || column[property] === undefined)) {
          Object.assign(column, { [property]: field[property] });
        }
      }
    }
    if (whole && !(previous && sameIds(previous.listed, fields))) this.arrange(fields);
    return flipped;
  }

  /** The listed columns take the report's order, in the places that they already hold among the others. */
  private arrange(fields: readonly ListedField[]): void {
    const listed = new Set(fields.map(({ id }) => id));
    const inOrder = listed.values();
    this.order = this.order.map((column) =>
      listed.has(column.id) ? this.column(inOrder.next().value as string) : column,
    );
  }

  private remove({ fields, spared, stamp, source, previous, whole }: Comparison): boolean {
    if (!whole) return false;
    const listed = new Set([...fields.map(({ id }) => id), ...spared]);
    const answersFor = source.kind === 'SNAPSHOT' ? this.columns.keys() : (previous?.known.keys() ?? []);
    const gone = [...answersFor].map((id) => this.column(id)).filter(({ id, removed }) => !removed && !listed.has(id));
    for (const column of gone) this.flip(column, stamp);
    return gone.length > 0;
  }

  private findRenames(comparison: Comparison): void {
    const { previous, fields, stamp, whole } = comparison;
    if (!previous) return;
    const isNew = (from: ListedField, to: ListedField): boolean => {
      const { first, renamedFrom } = this.column(to.id);
      // A run's write has the stamp of its event and a suffix, and that event may list the dataset as an input too.
      const isFirst = stamp.startsWith(first.stamp);
      // A reader may have met the new column just before the report that removes the old one.
      return !renamedFrom && (isFirst || (whole && first.stamp > previous.stamp && !first.ids.has(from.id)));
    };
    for (const [from, to] of likelyRenames(previous.listed, fields, isNew)) {
      this.column(to.id).renamedFrom = from.id;
      if (whole) continue;
      const detail = { column: partOf(from.id), before: from.name, after: to.name, renamed: partOf(to.id) };
      this.record(comparison, 'rename', to.id, { kind: 'RENAME_SUSPECTED', breaking: true, ...detail });
    }
  }

  private record({ track, stamp, source }: Comparison, aspect: string, outcome: string, detail: DriftDetail): void {
    const key = `${aspect} ${detail.column}`;
    if (this.recorded.get(key) === outcome) return;
    this.recorded.set(key, outcome);
    this.drift.push(driftOf(track, stamp, source, detail));
  }

  private recordDrift(comparison: Comparison): void {
    const { previous, fields, authoritative, whole } = comparison;
    if (!previous) return;
    for (const { id, type, nullable } of fields) {
      const before = previous.known.get(id);
      const column = partOf(id);
      if (!before && authoritative) {
        const renamed = this.column(id).renamedFrom && column;
        const detail = { column, after: type, renamed };
        this.record(comparison, 'presence', 'added', { kind: 'COLUMN_ADDED', breaking: false, ...detail });
      }
      if (before?.type && type && typesDiffer(before.type, type)) {
        const detail = { breaking: !isWidening(before.type, type), column, before: before.type, after: type };
        this.record(comparison, 'type', standardType(type), { kind: 'TYPE_CHANGED', ...detail });
      }
      if (authoritative && nullable !== undefined && before?.nullable === !nullable) {
        const detail = { breaking: true, column, before: nullability(!nullable), after: nullability(nullable) };
        this.record(comparison, 'nullability', detail.after, { kind: 'NULLABILITY_CHANGED', ...detail });
      }
    }
    if (!whole) return;
    this.recordRemovals(comparison, previous);
    this.recordOrder(comparison, previous);
  }

  private recordRemovals(comparison: Comparison, previous: Baseline): void {
    const successors = indexBy(comparison.fields, ({ id }) => this.column(id).renamedFrom);
    const listed = new Set(comparison.fields.map(({ id }) => id));
    for (const { id, type } of previous.known.values()) {
      if (listed.has(id)) continue;
      const successor = successors.get(id);
      const [column, renamed] = [partOf(id), successor && partOf(successor.id)];
      // The removal and the addition replace the drift that only suspected the rename.
      if (renamed) {
        this.drift = this.drift.filter((drift) => drift.kind !== 'RENAME_SUSPECTED' || drift.renamed !== renamed);
      }
      const detail = { column, before: type, renamed };
      this.record(comparison, 'presence', 'removed', { kind: 'COLUMN_REMOVED', breaking: true, ...detail });
    }
  }

  private recordOrder(comparison: Comparison, previous: Baseline): void {
    const [before, after] = [keptIn(previous.listed, comparison.fields), keptIn(comparison.fields, previous.listed)];
    if (sameIds(before, after)) return;
    const names = (fields: readonly ListedField[]): string => fields.map(({ name }) => name).join(', ');
    const outcome = JSON.stringify(after.map(({ id }) => id));
    const detail = { before: names(before), after: names(after) };
    this.record(comparison, 'order', outcome, { kind: 'COLUMNS_REORDERED', breaking: false, ...detail });
  }

  private rebase({ track, stamp, fields, previous, authoritative, whole }: Comparison): void {
    const listed = fields.map((field) => {
      const before = previous?.known.get(field.id);
      return before
        ? { ...field, type: field.type ?? before.type, nullable: field.nullable ?? before.nullable }
        : field;
    });
    const partial = authoritative && !whole;
    const known = indexBy([...(partial ? (previous?.known.values() ?? []) : []), ...listed], ({ id }) => id);
    this.baselines.set(track, {
      stamp: previous?.reported === fields ? previous.stamp : stamp,
      reported: fields,
      known,
      listed: partial ? [...known.values()] : listed,
    });
  }

  private hasNewShape({ id }: ListedField): boolean {
    const { type, nullable, description, shapes } = this.column(id);
    const last = shapes.at(-1)?.value;
    return last?.type !== type || last?.nullable !== nullable || last?.description !== description;
  }

  private recordShapes({ stamp, source }: Comparison): void {
    const at = timeOf(stamp);
    for (const [position, column] of this.order.entries()) {
      const { type, nullable, description, shapes } = column;
      if (shapes.at(-1)?.value.position === position && !this.hasNewShape(column)) continue;
      shapes.push({ at, value: { position, type, nullable, description } });
    }
    const live = this.order.filter(({ removed }) => !removed);
    const outline = JSON.stringify(live.map(({ id, type, nullable }) => [id, type && standardType(type), nullable]));
    if (outline === this.outline) return;
    this.outline = outline;
    this.addVersion(at, source);
  }

  private addVersion(at: Micros, source: SchemaSource): void {
    const { versions } = this;
    // A version is found by its time, so only the last of one instant is kept.
    const [, latest = []] = versions.at(-1) ?? [];
    if (latest.at(-1) === at) latest.pop();
    if (latest.length === 0) versions.pop();
    const [lastSource, times] = versions.at(-1) ?? [];
    if (times && isDeepStrictEqual(lastSource, source)) times.push(at);
    else versions.push([source, [at]]);
  }
}

function keptIn(fields: readonly ListedField[], others: readonly ListedField[]): ListedField[] {
  const ids = new Set(others.map(({ id }) => id));
  return fields.filter(({ id }) => ids.has(id));
}

function sameIds(a: readonly ListedField[], b: readonly ListedField[]): boolean {
  return a.length === b.length && a.every(({ id }, index) => id === b[index]?.id);
}
