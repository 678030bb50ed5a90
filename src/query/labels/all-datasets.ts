// Some labels of every dataset, at several past times. `labelsOf` walks back from each asset. Here the graph is read
// once, and the labels go forwards from where they were declared.
import { getOrAdd, mapAll } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isLive, type Micros } from '../../base/time.js';
import { type ColumnState, type DatasetState, datasetKeyOf } from '../../model/graph/state.js';
import {
  declaredFor,
  grantedLabels,
  type Label,
  labelOf,
  labelsForColumns,
  sortOf,
} from '../../model/labels/labels.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Side } from '../reader/edges.js';
import type { Reader } from '../reader/reader.js';
import { type ColumnGraph, readColumnGraph } from './column-graph.js';
import { PropagationRules } from './definitions.js';
import { type Heir, sourceSide, spread } from './fixed-point.js';

const DECLARING_COLUMNS = statement<{ id: number; detail: string }>('query/labels/declaring-columns');

/** All owners travel alike, so one label stands for them all. */
const ANY_OWNER = labelOf('owner', '');
const NO_BARRIERS: string[] = [];
const SIDES: Side[] = ['UPSTREAM', 'DOWNSTREAM'];

export interface LabelQuestion {
  at: Micros;
  isWanted: (label: Label) => boolean;
}

/** The wanted labels that are declared at one time. */
class Declarations {
  /** What each dataset has itself, and what it gives to its columns. */
  readonly ofDatasets = new Map<string, { own: Label[]; given: Label[] }>();
  readonly ofColumns = new Map<number, { labels: Label[]; barriers: string[] }>();

  constructor(
    private readonly question: LabelQuestion,
    private readonly rules: PropagationRules,
    datasets: ReadonlyMap<string, DatasetState>,
    columns: ReadonlyMap<number, ColumnState>,
  ) {
    const { at } = question;
    for (const dataset of datasets.values()) {
      const given = this.wanted(labelsForColumns(dataset, at));
      const own = this.wanted(grantedLabels(declaredFor(dataset, undefined, at)));
      if (given.length > 0) this.ofDatasets.set(dataset.key, { own, given });
    }
    for (const [id, column] of columns) {
      const declared = declaredFor(column, datasets.get(datasetKeyOf(column.key)), at);
      const labels = column.since <= at ? this.wanted(grantedLabels(declared)) : [];
      this.ofColumns.set(id, { labels, barriers: declared.barriers });
    }
  }

  /** The bits of CARRIES that the labels from a side cross. */
  crossedFrom(side: Side): number {
    const given = [...this.ofDatasets.values()].flatMap((dataset) => dataset.given);
    const labels = [...given, ...[...this.ofColumns.values()].flatMap((column) => column.labels)];
    return labels.some((label) => sourceSide(this.rules, label) === side) ? this.rules.crossedFrom(side) : 0;
  }

  /** The labels of each dataset: its own, and those that reach a live column. */
  rolledUp({ columns, edges }: ColumnGraph): Map<string, Label[]> {
    const [{ at }, starts] = [this.question, this.starts(columns)];
    const found = new Map([...this.ofDatasets].map(([key, { own }]) => [key, [...own]]));
    const heirOf = (key: number, carries: number): Heir<number> => {
      return { key, carries, isDoubt: false, barriers: this.ofColumns.get(key)?.barriers ?? NO_BARRIERS };
    };
    for (const side of SIDES) {
      const fromSide = starts.filter(([, label]) => sourceSide(this.rules, label) === side);
      for (const [label, holders] of spread(fromSide, (key) => edges[side].from(key, at, heirOf), this.rules)) {
        for (const [dataset, groups] of columns) {
          const holds = groups.some(({ life, ids }) => isLive(life, at) && ids.some((id) => holders.has(id)));
          if (holds) getOrAdd(found, dataset, () => []).push(label);
        }
      }
    }
    return found;
  }

  private starts(columns: ColumnGraph['columns']): [number, Label][] {
    const given = [...this.ofDatasets].flatMap(([key, dataset]) =>
      (columns.get(key) ?? []).flatMap(({ ids }) => ids.map((id) => [id, dataset.given] as const)),
    );
    const own = [...this.ofColumns].map(([id, { labels }]) => [id, labels] as const);
    return [...given.filter(([id]) => !this.ofColumns.has(id)), ...own].flatMap(([id, labels]) =>
      labels.map((label): [number, Label] => [id, label]),
    );
  }

  /** Also keeps the tags that become a wanted one past a mask. */
  private wanted(labels: readonly Label[]): Label[] {
    const { isWanted } = this.question;
    const isKept = (label: Label): boolean =>
      isWanted(label) || this.rules.forms.some(([tag, form]) => tag === label && isWanted(form));
    return labels.filter(isKept).map((label) => (sortOf(label) === 'owner' ? ANY_OWNER : label));
  }
}

/** Answers questions that are in order of time. An answer says whether a dataset has an owner, but not who it is. */
export async function* labelsOfAllDatasets(
  { cypher, records }: Reader,
  datasets: readonly DatasetState[],
  questions: readonly LabelQuestion[],
): AsyncGenerator<Map<string, Label[]>> {
  const [first, last] = [questions[0]?.at, questions.at(-1)?.at];
  if (first === undefined || last === undefined) return;
  const declaring = new Map(
    datasets.filter(({ declarations }) => declarations.length > 0).map((one) => [one.key, one]),
  );
  const rows = await cypher.run(DECLARING_COLUMNS);
  const columns = new Map(rows.map(({ id, detail }) => [id, JSON.parse(detail) as ColumnState]));
  // Each time's declarations are made when they are needed, since those of a year would not fit in memory together.
  const declared = await mapAll(questions, async (question) => {
    const rules = await PropagationRules.at(records, question.at);
    return () => new Declarations(question, rules, declaring, columns);
  });
  const crossed = { UPSTREAM: 0, DOWNSTREAM: 0 };
  for (const make of declared) {
    const declarations = make();
    for (const side of SIDES) crossed[side] |= declarations.crossedFrom(side);
  }
  const isAnyDeclared = crossed.UPSTREAM + crossed.DOWNSTREAM > 0;
  const graph = await readColumnGraph(cypher, isAnyDeclared ? keysOf(datasets) : [], { first, last }, crossed);
  for (const make of declared) {
    await nextTurn();
    yield make().rolledUp(graph);
  }
}
