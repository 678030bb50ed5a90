// What findings and the gate's remarks show alike.
import type { Step } from '../client/generated.js';
import { style } from './terminal.js';

export const STEP = '... on PathStep { namespace name column via blind }';

export function stepName({ name, column }: Step): string {
  return column === null ? name : `${name}.${column}`;
}

/** One line for each step, and none for a path of a single step. */
export function describePath(path: readonly Step[]): string[] {
  return path.length < 2
    ? []
    : path.map((step, index) => {
        const remark = step.blind ? style.dim('  (no column lineage)') : '';
        return `${index > 0 ? '→ ' : ''}${stepName(step)}${remark}`;
      });
}

export function describeSeverity(severity: string): string {
  const paint = { ERROR: style.red, WARNING: style.yellow }[severity] ?? style.dim;
  return paint(severity.toLowerCase());
}
