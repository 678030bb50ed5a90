// Commands as the journal holds them. Each names all that it touches, so replaying one needs no look at the graph.
import type { Name, OwnerRole, Transformation } from '../facts/reports.js';
import type { NamingRules, SubjectKind } from '../identity/naming.js';
import type { OwnerDefinition, TagDefinition } from '../labels/definitions.js';

export interface Target extends Name {
  kind: SubjectKind;
  column?: string;
}

export const DECLARING = { tagsAdd: 'tag', tagsBlock: 'block', ownersAdd: 'owner' } as const;
export const WITHDRAWING = { tagsRemove: 'tag', tagsUnblock: 'block', ownersRemove: 'owner' } as const;

export interface EdgeEnds {
  from: Target;
  to: Target;
}

export type Command = { reason?: string } & (
  | { command: keyof typeof DECLARING | keyof typeof WITHDRAWING; assets: Target[]; names: string[]; role?: OwnerRole }
  | { command: 'tagDefine'; tag: TagDefinition }
  | { command: 'ownerDefine'; owner: OwnerDefinition }
  | { command: 'descriptionSet'; assets: [Target]; description: string | null }
  | { command: 'jobRetire' | 'renameConfirm' | 'renameReject'; assets: [Target] }
  | { command: 'datasetsMerge' | 'datasetsUnlink'; assets: [Target, Target] }
  | { command: 'edgeDeclare'; edges: [EdgeEnds]; transformations: Transformation[] }
  | { command: 'edgeWithdraw'; edges: EdgeEnds[] }
  | { command: 'graphRebuild'; naming?: NamingRules }
);

export type CommandNamed<N extends Command['command']> = Command & { command: N };

export type UserErrorCode = 'NOT_FOUND' | 'INVALID' | 'DECLARED_ELSEWHERE';

export interface UserError {
  message: string;
  field: string[];
  code: UserErrorCode;
}

/** A command that cannot apply, and so changes nothing. */
export class Refusal extends Error {
  constructor(readonly errors: UserError[]) {
    super(errors.map(({ message }) => message).join('\n'));
  }

  static of(code: UserErrorCode, field: string[], message: string): Refusal {
    return new Refusal([{ code, field, message }]);
  }
}

export function displayName({ name, column }: Pick<Target, 'name' | 'column'>): string {
  return column === undefined ? name : `${name}.${column}`;
}
