// How far a parse accounts for each source of one output. `verifier/gaps.ts` states the same rules.
import { getOrAdd, isDefined, unique } from '../../base/collections.js';
import type { Name, StatedSource } from '../../model/facts/reports.js';
import type { ParsedOutput, SqlAnswer } from '../../model/facts/sql.js';
import { isPathWithin } from '../../model/schemas/spellings.js';

/** From this release of the parser on, each gap that affects an output shows in its `blind` or `allColumns`. */
const PLACES_GAPS = 4;

type SourceGap = NonNullable<StatedSource['gap']>;

export interface Parse {
  answer: SqlAnswer;
  /** The release of the parser that gave the answer. */
  release: number;
}

export function placesGaps(parse: Parse | undefined): boolean {
  return parse !== undefined && parse.release >= PLACES_GAPS;
}

/** True if two paths are the same column, or one is a field of the other. */
function overlaps(a: string, b: string): boolean {
  return isPathWithin(a, b) || isPathWithin(b, a);
}

export class Coverage {
  /** The gaps by source dataset. */
  private readonly gaps = new Map<string, SourceGap>();

  constructor(
    private readonly parse: Parse | undefined,
    private readonly parsed: ParsedOutput | undefined,
    private readonly datasetOf: (name: Name) => string,
  ) {
    for (const { columns, ...name } of parsed?.blind ?? []) {
      const gap = getOrAdd(this.gaps, datasetOf(name), (): SourceGap => ({ columns: [] }));
      gap.columns = gap.columns && columns && unique([...gap.columns, ...columns]);
    }
  }

  /** True if more may flow from a source to a column, or with null to the rows, than the parse lists. */
  isPartial(source: string, column: string | null): boolean {
    const gap = this.gaps.get(source);
    return gap !== undefined && (column === null || (gap.columns?.some((one) => overlaps(one, column)) ?? true));
  }

  /** What is known of a source that the SQL reads. `traced` are the columns that the producer feeds, if it names it. */
  of(source: string, traced: readonly string[] | undefined): Pick<StatedSource, 'followed' | 'gap'> {
    const { parse, parsed } = this;
    const gap: SourceGap | undefined = this.hasUnplacedGap() ? {} : this.gaps.get(source);
    if (!gap) return { followed: placesGaps(parse) || this.isWhole() || undefined };
    if (!traced || !this.lacksOnlyTables()) return { followed: true, gap };
    const open = gap.columns ?? parsed?.columns.map(({ name }) => name) ?? [];
    const columns = open.filter((column) => !traced.some((one) => overlaps(one, column)));
    return { followed: gap.columns && true, gap: columns.length > 0 ? { columns } : undefined };
  }

  /**
   * The gap for a source that only the producer names. It may come in through any part of the SQL that was not
   * followed. There is none if the parser lacks a table, since the source may lie behind that.
   */
  ofUnread(): Pick<StatedSource, 'gap'> {
    const { parse, parsed } = this;
    const kinds = parse?.answer.gaps.map(({ kind }) => kind) ?? [];
    if (!parsed || !placesGaps(parse) || this.isWhole() || kinds.includes('UNKNOWN_TABLE')) return {};
    if (!kinds.includes('UNPARSED') && !kinds.includes('UNSUPPORTED')) return {};
    const lists = [...this.gaps.values()].map(({ columns }) => columns);
    if (!parsed.allColumns || lists.length === 0 || !lists.every(isDefined)) return { gap: {} };
    return { gap: { columns: unique(lists.flat()) } };
  }

  /** The datasets that the SQL reads for other outputs, where it is certain that they feed only those. */
  readForOthers(isListed: (name: Name) => boolean): string[] {
    const { parse, parsed, datasetOf } = this;
    if (!parse || !parsed || !this.isWhole()) return [];
    // Behind a table that the run does not list there may be one that it does, as behind a view.
    if (!parsed.reads.every(isListed)) return [];
    const own = new Set(parsed.reads.map(datasetOf));
    return unique(parse.answer.outputs.flatMap(({ reads }) => reads.map(datasetOf))).filter((one) => !own.has(one));
  }

  /** True if no gap affects the output. An output that reads nothing has no source on which a gap could show. */
  private isWhole(): boolean {
    const { parse, parsed } = this;
    if (!parsed?.allColumns || this.gaps.size > 0) return false;
    return parse?.answer.gaps.length === 0 || (placesGaps(parse) && parsed.reads.length > 0);
  }

  /** True if the SQL writes columns that the parse cannot name, from a source that it does not give. */
  private hasUnplacedGap(): boolean {
    return (
      placesGaps(this.parse) && !this.parsed?.allColumns && [...this.gaps.values()].every(({ columns }) => columns)
    );
  }

  /** An engine knows its temporary views, and the parser cannot. The producer's lineage is then trusted for them. */
  private lacksOnlyTables(): boolean {
    const kinds = new Set(this.parse?.answer.gaps.map(({ kind }) => kind));
    kinds.delete('UNEXPANDED_STAR');
    return kinds.size === 1 && kinds.has('UNKNOWN_TABLE');
  }
}
