// Assets by name, as the journal holds them, so that a command or a finding outlasts the nodes of the graph.
import type { Name } from '../facts/reports.js';
import type { SubjectKind } from '../identity/naming.js';

export interface Target extends Name {
  kind: SubjectKind;
  column?: string;
}

export interface EdgeEnds {
  from: Target;
  to: Target;
}

export function displayName({ name, column }: Pick<Target, 'name' | 'column'>): string {
  return column === undefined ? name : `${name}.${column}`;
}

export interface PathStep extends Target {
  /** The name of the job whose edge leads here. */
  via?: string;
  /** That edge has no column lineage. */
  blind?: true;
}
