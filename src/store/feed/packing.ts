// The JSON of a chunk. A tag may reach a million tables in the same way, so all that repeats is given by index.

import { getOrAdd } from '../../base/collections.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Bundle, ChangeKind, Named, Place } from '../../model/feed/entries.js';
import type { SubjectKind } from '../../model/identity/naming.js';

type Home = [kind: SubjectKind, namespace: string];
type Heading = [kind: ChangeKind, cause: number, labels: string[]];
/** A bare number is a subject as a whole. */
type PackedPlaces = number | [subject: number, column: string][];

export interface Packed {
  causes: Cause[];
  homes: Home[];
  subjects: [home: number, name: string][];
  headings: Heading[];
  entries: [heading: number, places: PackedPlaces, columns?: string[] | null, note?: Bundle['note']][];
}

export class Packer {
  readonly packed: Packed = { causes: [], homes: [], subjects: [], headings: [], entries: [] };
  private readonly indexes = {
    causes: new Map<Cause, number>(),
    homes: new Map<string, number>(),
    subjects: new Map<Named, number>(),
    headings: new Map<string, number>(),
  };

  constructor(bundles: readonly Bundle[]) {
    for (const bundle of bundles) {
      const [heading, places] = [this.heading(bundle), this.places(bundle.places)];
      const { columns, note } = bundle;
      if (note) this.packed.entries.push([heading, places, columns, note]);
      else this.packed.entries.push(columns ? [heading, places, columns] : [heading, places]);
    }
  }

  get subjects(): Named[] {
    return [...this.indexes.subjects.keys()];
  }

  private heading({ kind, cause, labels }: Bundle): number {
    const { packed, indexes } = this;
    const index = getOrAdd(indexes.causes, cause, () => packed.causes.push(cause) - 1);
    const key = `${kind} ${index}${labels.length === 1 ? ` ${labels[0]}` : JSON.stringify(labels)}`;
    return getOrAdd(indexes.headings, key, () => packed.headings.push([kind, index, labels]) - 1);
  }

  private places(places: readonly Place[]): PackedPlaces {
    const [first] = places;
    if (places.length === 1 && first?.column === '') return this.subject(first.subject);
    return places.map(({ subject, column }) => [this.subject(subject), column]);
  }

  private subject(subject: Named): number {
    const { packed, indexes } = this;
    return getOrAdd(indexes.subjects, subject, () => {
      const { kind, namespace, name } = subject;
      const home = getOrAdd(indexes.homes, `${kind} ${namespace}`, () => packed.homes.push([kind, namespace]) - 1);
      return packed.subjects.push([home, name]) - 1;
    });
  }
}

export function subjectsIn({ homes, subjects }: Packed): Named[] {
  return subjects.map(([home, name]) => {
    const [kind, namespace] = homes[home] as Home;
    return { kind, namespace, name };
  });
}

export function unpacked(packed: Packed): Bundle[] {
  const subjects = subjectsIn(packed);
  const placeOf = ([subject, column]: [number, string]): Place => ({ subject: subjects[subject] as Named, column });
  return packed.entries.map(([heading, places, columns, note]) => {
    const [kind, cause, labels] = packed.headings[heading] as Heading;
    return {
      kind,
      cause: packed.causes[cause] as Cause,
      places: typeof places === 'number' ? [placeOf([places, ''])] : places.map(placeOf),
      labels,
      note,
      columns: columns ?? undefined,
    };
  });
}
