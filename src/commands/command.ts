// Commands as the journal holds them. Each names all that it touches, so replaying one needs no look at the graph.

import type { Micros } from '../base/time.js';
import type { KeyGrant } from '../model/access/roles.js';
import type { OwnerRole, Transformation } from '../model/facts/reports.js';
import type { EdgeEnds, Target } from '../model/graph/target.js';
import type { NamingRules } from '../model/identity/naming.js';
import type { OwnerDefinition, TagDefinition } from '../model/labels/definitions.js';
import type { Assignment } from '../model/policy/assignments.js';
import type { Policy } from '../model/policy/format.js';
import type { CheckReport } from '../query/checks/checks.js';
import type { VERDICTS } from '../rules/findings/file.js';
import type { Judgement } from '../rules/findings/judge.js';

export const DECLARING = { tagsAdd: 'tag', tagsBlock: 'block', tagsRuleOut: 'ruleOut', ownersAdd: 'owner' } as const;
export const WITHDRAWING = { tagsRemove: 'tag', tagsUnblock: 'block', ownersRemove: 'owner' } as const;

/** Lifting a block lifts a rule-out too, which is a block of possible tags alone. */
export function withdraws(command: keyof typeof WITHDRAWING, { kind }: { kind: string }): boolean {
  return WITHDRAWING[command] === (kind === 'ruleOut' ? 'block' : kind);
}

interface PolicyMeaning {
  tags: TagDefinition[];
  owners: OwnerDefinition[];
  assignments: Assignment[];
}

type GraphCommand =
  | { command: keyof typeof DECLARING | keyof typeof WITHDRAWING; assets: Target[]; names: string[]; role?: OwnerRole }
  | { command: 'tagDefine'; tag: TagDefinition }
  | { command: 'ownerDefine'; owner: OwnerDefinition }
  | { command: 'descriptionSet'; assets: [Target]; description: string | null }
  | { command: 'tagsRelease'; assets: Target[] }
  | ({ command: 'policyApply'; policy: Policy; commit?: string; author?: string } & PolicyMeaning)
  | ({ command: 'findingsRecord' } & Judgement)
  | { command: keyof typeof VERDICTS; findings: number[]; assets: Target[]; until?: Micros }
  | { command: 'scanResultsRecord'; scanner: string; assets: Target[]; categories: string[][] }
  | { command: 'checkRecord'; check: CheckReport }
  | { command: 'checkApprove'; number: number; environment: string }
  | { command: 'checksCarryOver'; fingerprints: [from: string, to: string][] }
  | { command: 'jobRetire' | 'renameConfirm' | 'renameReject'; assets: [Target] }
  | { command: 'datasetsMerge' | 'datasetsUnlink'; assets: [Target, Target] }
  | { command: 'edgeDeclare'; edges: [EdgeEnds]; transformations: Transformation[] }
  | { command: 'edgeWithdraw'; edges: EdgeEnds[] }
  | ({ command: 'graphRebuild'; upgradesTo?: number } & GraphSettings);

/** The settings that the graph depends on. An absent one stays as it is. */
export interface GraphSettings {
  naming?: NamingRules;
  ignoreSql?: boolean;
}

/** A fact's position, and the SHA-256 of its payload after an erasure. */
export type Erased = [position: number, digest: string];

/** These change nothing in the graph, so a rebuild passes them by. `name` is a key's or a webhook's. */
type ServerCommand =
  | ({ command: 'keyCreate' } & KeyGrant)
  | { command: 'keyRevoke'; name: string }
  | { command: 'webhookDelete' | 'webhookReplay'; name: string }
  | { command: 'webhookCreate'; name: string; host: string }
  | { command: 'journalKeyRotate'; from: string; to: string }
  | { command: 'textErase'; facts: Erased[] }
  | { command: 'runsPrune'; facts: Erased[]; upTo: number }
  | { command: 'journalRepair'; facts: Erased[]; restored: number[] }
  | { command: 'proofExport'; assets: Target[]; subject: string; digest: string };

export type Command = { reason?: string } & (GraphCommand | ServerCommand);

/** The compiler keeps this whole. */
const NAMES: Record<Command['command'], unknown> = {
  ...DECLARING,
  ...WITHDRAWING,
  tagDefine: true,
  ownerDefine: true,
  descriptionSet: true,
  tagsRelease: true,
  policyApply: true,
  findingsRecord: true,
  findingAcknowledge: true,
  findingWaive: true,
  findingAccept: true,
  findingReject: true,
  scanResultsRecord: true,
  checkRecord: true,
  checkApprove: true,
  checksCarryOver: true,
  jobRetire: true,
  renameConfirm: true,
  renameReject: true,
  datasetsMerge: true,
  datasetsUnlink: true,
  edgeDeclare: true,
  edgeWithdraw: true,
  graphRebuild: true,
  keyCreate: true,
  keyRevoke: true,
  webhookCreate: true,
  webhookDelete: true,
  webhookReplay: true,
  journalKeyRotate: true,
  textErase: true,
  runsPrune: true,
  journalRepair: true,
  proofExport: true,
};

export function isKnownCommand(payload: unknown): payload is Command {
  return Object.hasOwn(NAMES, String((payload as Partial<Command> | null)?.command));
}

/** Whether it lists the payloads that it left changed. */
export function isErasure(
  command: Command | null,
): command is CommandNamed<'textErase' | 'runsPrune' | 'journalRepair'> {
  return ['textErase', 'runsPrune', 'journalRepair'].includes(command?.command ?? '');
}

export type CommandNamed<N extends Command['command']> = Command & { command: N };

export function targetsOf(command: Command): Target[] {
  if ('edges' in command) return command.edges.flatMap(({ from, to }) => [from, to]);
  return 'assets' in command ? command.assets : [];
}
