// Where the parse of a run's SQL leaves open what flows into one output.
import { type Json, object, objects, text } from './json.js';
import type { Names } from './names.js';

/** Values may flow from any column of the source: to one column of the output or, without `to`, to any. */
export interface Gap {
  source: number;
  to?: string;
}

export interface Coverage {
  /** The sources of which nothing flows but by the edges and the gaps. */
  followed: number[];
  gaps: Gap[];
}

/** Since its fourth release, the parser shows each gap on the outputs that it bears on. */
export function placesGaps({ parser }: Json): boolean {
  return Number(/\/(\d+)/.exec(text(parser) ?? '')?.[1]) >= 4;
}

/** `isNamed` is true of a source that the lineage in the run's own events names. */
export function coverageOf(
  names: Names,
  parse: Json,
  parsed: Json | undefined,
  isNamed: (source: number) => boolean,
): Coverage {
  const answer = object(parse.answer);
  const datasetsIn = (list: unknown): number[] => objects(list).map((name) => names.datasetOf(name));
  const [reads, blind] = [datasetsIn(parsed?.reads), objects(parsed?.blind)];
  // It writes columns that it cannot name, and does not say from where.
  const isUnplaced = placesGaps(parse) && !parsed?.allColumns && blind.every(({ columns }) => columns);
  const gaps = (isUnplaced ? objects(parsed?.reads) : blind).flatMap(({ columns, ...name }): Gap[] => {
    const source = names.datasetOf(name);
    return Array.isArray(columns) ? columns.map((to) => ({ source, to: String(to) })) : [{ source }];
  });
  const open = new Set(gaps.flatMap(({ source, to }) => (to === undefined ? source : [])));
  // What only other outputs read does not feed one that was followed in full.
  const isWhole = parsed?.allColumns && blind.length === 0;
  const others = isWhole ? objects(answer.outputs).flatMap((output) => datasetsIn(output.reads)) : [];
  // The engine knows tables that the parser does not, so the events' word then stands.
  const lacksTables = objects(answer.gaps).some(({ kind }) => kind === 'UNKNOWN_TABLE');
  return {
    followed: [...reads, ...others].filter((source) => !open.has(source)),
    gaps: placesGaps(parse) ? gaps.filter(({ source }) => !(lacksTables && isNamed(source))) : [],
  };
}
