// Cuts a file into one script for each table that it writes. As one job, it would join every input to every output.
import { groupBy, isDefined, type NonEmpty, unique } from '../../src/common/collections.js';
import type { Statement } from '../sql/statements.js';
import type { Names } from './names.js';
import type { SqlFile } from './read.js';
import type { Step, Survey } from './survey.js';
import { shortName } from './words.js';

export interface Part {
  file: SqlFile;
  /** Those that write the outputs, with the settings and temporary tables that they need. */
  statements: Statement[];
  /** Several only where one statement writes several. */
  outputs: NonEmpty<string>;
  reads: string[];
  defines: string[];
  creates: string[];
}

/** For each table, those that statements write together with it. */
function outputGroups(steps: readonly Step[]): Map<string, NonEmpty<string>> {
  const groups = new Map<string, NonEmpty<string>>();
  for (const { writes } of steps) {
    const group = unique([...writes].flatMap((name) => groups.get(name) ?? name)).sort();
    for (const name of group) groups.set(name, group as NonEmpty<string>);
  }
  return groups;
}

/** `helpers` are the settings and the steps that fill temporary tables. */
function withHelpers(own: readonly Step[], helpers: readonly Step[], places: ReadonlyMap<Step, number>): Step[] {
  const [chosen, named, owned]: [Step[], Set<string>, Set<Step>] = [[], new Set(), new Set(own)];
  const lastFirst = unique([...own, ...helpers]).sort((a, b) => (places.get(b) ?? 0) - (places.get(a) ?? 0));
  for (const step of lastFirst) {
    const isNeeded = step.isSetting ? chosen.length > 0 : step.fills.some((name) => named.has(name));
    if (!owned.has(step) && !isNeeded) continue;
    chosen.push(step);
    for (const { text } of step.statement.tokens) named.add(shortName(text));
  }
  return chosen.reverse();
}

export function partsOf({ file, steps }: Survey, names: Names): Part[] {
  const groups = outputGroups(steps);
  const places = new Map(steps.map((step, index) => [step, index]));
  const helpers = steps.filter(({ isSetting, fills }) => isSetting || fills.length > 0);
  return [...groupBy(steps, ({ writes: [first = ''] }) => groups.get(first))].flatMap(([outputs, own]) => {
    if (!outputs) return [];
    const chosen = withHelpers(own, helpers, places);
    const read = chosen.flatMap(({ reads, mentions }) => [...reads, ...mentions.map((name) => names.find(name))]);
    return {
      file,
      statements: chosen.map(({ statement }) => statement),
      outputs,
      reads: unique(read.filter(isDefined)).filter((name) => !outputs.includes(name)),
      defines: unique(own.flatMap(({ defines }) => [...defines])),
      creates: unique(own.flatMap(({ creates }) => [...creates])),
    };
  });
}
