import { getOrAdd, sameItems } from '../../base/collections.js';
import { labelWords } from '../../model/graph/search-words.js';
import { isPossible, type Label } from '../../model/labels/labels.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { DatasetLabels } from './dataset-labels.js';

const ROLL_UP = statement('apply/propagation/roll-up');

/** An unchanged property is null, so that Neo4j does not pay for writing it. */
type PropertyUpdate = [
  tally: string | null,
  labels: string | null,
  words: string | null,
  more: { held: Label[] | null } | null,
];

function holdsMore({ held, rolledUp }: DatasetLabels): boolean {
  return !sameItems(held, rolledUp);
}

/** Collects writes for `roll-up.cypher`. Datasets that get the same values share one row of parameters. */
export class Updates {
  private readonly places = new Map<Label, number>();
  private readonly groups = new Map<string, { ids: string[]; change: PropertyUpdate }>();

  add(id: string, before: DatasetLabels, after: DatasetLabels): void {
    const isRelabelled = !sameItems(before.labels, after.labels);
    if (!isRelabelled && sameItems(before.held, after.held) && sameItems(before.tally, after.tally)) return;
    const [tally, labels] = [after.tally.join() || null, isRelabelled ? this.placesOf(after.labels) : null];
    const more = holdsMore(after) || holdsMore(before) ? { held: holdsMore(after) ? after.held : null } : null;
    getOrAdd(this.groups, `${tally} ${labels} ${more && JSON.stringify(more)}`, () => ({
      ids: [] as string[],
      change: [
        tally,
        labels,
        isRelabelled ? labelWords(after.rolledUp.filter((label) => !isPossible(label))) : null,
        more,
      ] satisfies PropertyUpdate,
    })).ids.push(id);
  }

  async write(cypher: Cypher): Promise<void> {
    const rows = [...this.groups.values()].map(({ ids, change }) => [ids.join(), ...change]);
    await runRows(cypher, ROLL_UP, rows, { labels: [...this.places.keys()] });
  }

  private placesOf(labels: readonly Label[]): string {
    const { places } = this;
    return labels.map((label) => getOrAdd(places, label, () => places.size)).join();
  }
}
