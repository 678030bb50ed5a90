// The right answers, computed from the events alone. It shares no code with the server.
import { COLUMNS, LAYERS, night, tableName, widthOf } from './events.js';

const [INDIRECT, MASKED, PLAIN] = [0, 1, 2];
export const tableOf = (column) => Math.floor(column / COLUMNS.length);

function kindOf([{ type, masking }]) {
  if (type !== 'DIRECT') return INDIRECT;
  return masking ? MASKED : PLAIN;
}

/** Tables and columns are numbered layer by layer, so one pass over the edges in order is a whole walk downstream. */
export class Model {
  #from = [];
  #to = [];
  #kind = [];
  /** By column, where its incoming edges begin. */
  #firstEdge = [];
  #numbers;

  constructor(tables, number = 0, variant = {}) {
    this.width = widthOf(tables);
    this.tables = Array.from({ length: LAYERS * this.width }, (_, table) =>
      tableName(Math.floor(table / this.width), table % this.width),
    );
    this.#numbers = new Map(this.tables.map((name, table) => [name, table]));
    this.#firstEdge = Array.from({ length: this.width * COLUMNS.length }, () => 0);
    const read = new Set();
    for (const [{ inputs, outputs }] of night(tables, number, variant)) {
      for (const { name } of inputs) read.add(name);
      this.#addEdges(outputs[0]);
    }
    /** A table of the first layer exists only if a job reads it. */
    this.sourceTables = this.tables.slice(0, this.width).filter((name) => read.has(name));
  }

  #addEdges({ name, facets }) {
    for (const column of COLUMNS) {
      this.#firstEdge.push(this.#from.length);
      for (const source of facets.columnLineage.fields[column].inputFields) {
        this.#from.push(this.column({ dataset: source.name, name: source.field }));
        this.#to.push(this.column({ dataset: name, name: column }));
        this.#kind.push(kindOf(source.transformations));
      }
    }
  }

  column({ dataset, name }) {
    return this.#numbers.get(dataset) * COLUMNS.length + COLUMNS.indexOf(name);
  }

  columnsOf(tables) {
    return tables.flatMap((dataset) => COLUMNS.map((name) => this.column({ dataset, name })));
  }

  /** Such as `analytics.layer3.table7.c2`. */
  nameOf(column) {
    return `${this.tables[tableOf(column)]}.${COLUMNS[column % COLUMNS.length]}`;
  }

  tablesOf(columns) {
    return [...new Set(columns.map(tableOf))].map((table) => this.tables[table]);
  }

  /** The column and all that it is made from, with the edges among them. */
  upstream(start, { indirect = true } = {}) {
    const [columns, edges] = [new Set([start]), []];
    for (const column of columns) {
      for (let edge = this.#firstEdge[column]; this.#to[edge] === column; edge += 1) {
        if (!indirect && this.#kind[edge] === INDIRECT) continue;
        columns.add(this.#from[edge]);
        edges.push([this.#from[edge], column]);
      }
    }
    return { columns: [...columns], edges };
  }

  /** The least depth of each column that the seeds reach, themselves included. */
  #downstream(seeds, weakestKind, barred = new Set()) {
    const depths = new Map(seeds.map((seed) => [seed, 0]));
    for (const [edge, to] of this.#to.entries()) {
      const depth = depths.get(this.#from[edge]);
      if (depth === undefined || this.#kind[edge] < weakestKind || barred.has(to)) continue;
      depths.set(to, Math.min(depth + 1, depths.get(to) ?? Infinity));
    }
    return depths;
  }

  /** Depths by column, without the start. */
  impact(start) {
    const depths = this.#downstream([start], INDIRECT);
    depths.delete(start);
    return depths;
  }

  tagged(start) {
    return [...this.#downstream([start], PLAIN).keys()];
  }

  /** From each owner's declared tables to all its columns. The nearest declaration wins. */
  owned(tablesByOwner) {
    const declared = new Set(this.columnsOf([...tablesByOwner.values()].flat()));
    const columnsOf = (tables) => [...this.#downstream(this.columnsOf(tables), MASKED, declared).keys()];
    return new Map([...tablesByOwner].map(([owner, tables]) => [owner, columnsOf(tables)]));
  }
}
