// The compiled SQL of an incremental model shows one branch of `is_incremental()`, and its table has rows of both.
import { unique } from '../../../src/base/collections.js';
import type { Node } from './artifacts.js';
import { filledIn, fit, ownPartOf, shownAmong } from './fitting.js';
import { PLACEHOLDER } from './jinja/values.js';
import { rawCodeOf } from './project.js';
import { withoutFilters } from './sql-text.js';
import type { Renderer, Rendering } from './templates/renderer.js';

export interface Branches {
  /** The SQL of the branches that the compiled SQL does not show. A branch that could not be rendered is undefined. */
  others: (string | undefined)[];
  /** The nodes that `ref` or `source` name in any branch. */
  named: Node[];
}

const BRANCHING = /\bis_incremental\b|\b(?:should_)?full_refresh\b(?!\s*=[^=])|\b(?:get|load|load_cached)_relation\b/i;

/** Whether a branch adds lineage. One that only filters rows adds none, unless the filter reads another table. */
function differs(own: Rendering, other: Rendering): boolean {
  return (
    withoutFilters(own.text) !== withoutFilters(other.text) || other.named.some((node) => !own.named.includes(node))
  );
}

export function branchesOf(renderer: Renderer, node: Node, compiled: string): Branches {
  const template = rawCodeOf(node);
  const branches = renderer.shared.macros.sourcesBehind(template).some((source) => BRANCHING.test(source));
  if (node.config?.materialized !== 'incremental' || !branches) return { others: [], named: [] };
  const [first = [], later = []] = [true, false].map((isFirst) =>
    renderer.renderAll(template, node, { isFirst, hidesLoops: true }),
  );
  const named = unique([...first, ...later].flatMap((rendering) => rendering.named));
  const own = ownPartOf(node, compiled);
  const shown = shownAmong([...later, ...first], own);
  // A condition whose outcome the compiled SQL shows must have had the same outcome in the other branch.
  const agree = (a: Rendering, b: Rendering): boolean =>
    [...a.choices].every(([condition, way]) => (b.choices.get(condition) ?? way) === way);
  if (shown) {
    const others = (later.includes(shown) ? first : later).filter(
      (other) => agree(shown, other) && differs(shown, other),
    );
    return { others: unique(others.map((other) => filledIn(other, fit(shown, own)))), named };
  }
  // Nothing says which branch was compiled, so both count, unless they are alike.
  const pairs = first.flatMap((one) =>
    later.filter((other) => agree(one, other)).map((other) => [one, other] as const),
  );
  const isLost = ({ text }: Rendering): boolean => text.replace(PLACEHOLDER, '') === '';
  const unlike = pairs.filter(([one, other]) => differs(one, other) || isLost(one)).flat();
  return { others: unique(unlike.map((rendering) => filledIn(rendering))), named };
}
