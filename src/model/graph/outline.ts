import { getOrAdd, indexBy } from '../../base/collections.js';
import { columnFinder } from '../schemas/spellings.js';
import type { ColumnState, DatasetView } from './state.js';

export type ColumnOutline = Pick<ColumnState, 'key' | 'name' | 'parent' | 'since'>;

/** All of a dataset that the ends of edges depend on. */
export interface Outline {
  key: string;
  columns: ColumnOutline[];
}

export function columnOutlineOf({ key, name, parent, since }: ColumnState): ColumnOutline {
  return { key, name, parent, since };
}

export function outlineOf({ dataset, columns }: DatasetView): Outline {
  return { key: dataset.key, columns: columns.map(columnOutlineOf) };
}

/** A dataset's columns, by spelling and by struct. */
export class ColumnIndex {
  readonly find: (spelling: string) => ColumnOutline[];
  private readonly fields = new Map<string, ColumnOutline[]>();

  constructor(readonly outline: Outline) {
    this.find = columnFinder(outline.columns);
    const byKey = indexBy(outline.columns, ({ key }): string | undefined => key);
    // A view of the past may lack a struct in between, which lineage named only later.
    const nearest = (key: string | undefined): ColumnOutline | undefined =>
      byKey.get(key) ?? (key?.includes('.') ? nearest(key.slice(0, key.lastIndexOf('.'))) : undefined);
    for (const column of outline.columns) {
      for (let struct = nearest(column.parent); struct; struct = nearest(struct.parent)) {
        getOrAdd(this.fields, struct.key, () => []).push(column);
      }
    }
  }

  /** The fields of a struct, at any depth. */
  fieldsOf(struct: ColumnOutline): ColumnOutline[] {
    return this.fields.get(struct.key) ?? [];
  }
}
