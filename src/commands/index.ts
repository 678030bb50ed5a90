// The registry of commands. CONTRIBUTING.md has the recipe for adding to it.

import type { Step } from '../apply/graph/step.js';
import type { Micros } from '../base/parse-time.js';
import type { Cause } from '../model/feed/cause.js';
import type { Definition } from './definition.js';
import { checkApprove, checkRecord, checksCarryOver } from './definitions/checks.js';
import { datasetsMerge, datasetsUnlink } from './definitions/dataset-links.js';
import { ownersAdd, tagsAdd, tagsBlock, tagsRuleOut } from './definitions/declare.js';
import { ownerDefine, tagDefine } from './definitions/define.js';
import { descriptionSet } from './definitions/description-set.js';
import { edgeDeclare, edgeWithdraw } from './definitions/edges.js';
import { findingAccept, findingAcknowledge, findingReject, findingWaive } from './definitions/finding-verdicts.js';
import { findingsRecord } from './definitions/findings-record.js';
import { jobRetire } from './definitions/job-retire.js';
import { policyApply } from './definitions/policy-apply.js';
import {
  graphRebuild,
  journalKeyRotate,
  journalRepair,
  keyCreate,
  keyRevoke,
  proofExport,
  runsPrune,
  textErase,
  webhookCreate,
  webhookDelete,
  webhookReplay,
} from './definitions/records.js';
import { renameConfirm, renameReject } from './definitions/renames.js';
import { scanResultsRecord } from './definitions/scan-results-record.js';
import { tagsRelease } from './definitions/tags-release.js';
import { ownersRemove, tagsRemove, tagsUnblock } from './definitions/withdraw.js';

export const COMMANDS = {
  checkApprove,
  checkRecord,
  checksCarryOver,
  datasetsMerge,
  datasetsUnlink,
  descriptionSet,
  edgeDeclare,
  edgeWithdraw,
  findingAccept,
  findingAcknowledge,
  findingReject,
  findingWaive,
  findingsRecord,
  graphRebuild,
  jobRetire,
  journalKeyRotate,
  journalRepair,
  keyCreate,
  keyRevoke,
  ownerDefine,
  ownersAdd,
  ownersRemove,
  policyApply,
  proofExport,
  renameConfirm,
  renameReject,
  runsPrune,
  scanResultsRecord,
  tagDefine,
  tagsAdd,
  tagsBlock,
  tagsRelease,
  tagsRemove,
  tagsRuleOut,
  tagsUnblock,
  textErase,
  webhookCreate,
  webhookDelete,
  webhookReplay,
};

type Table = typeof COMMANDS;
type PayloadOf<Name extends keyof Table> = Parameters<Table[Name]['audit']>[0];

/** A command as the journal holds it. */
export type Command = { [Name in keyof Table]: { command: Name; reason?: string } & PayloadOf<Name> }[keyof Table];
export type CommandNamed<Name extends keyof Table> = Extract<Command, { command: Name }>;

export function isKnownCommand(payload: unknown): payload is Command {
  return Object.hasOwn(COMMANDS, String((payload as Partial<Command> | null)?.command));
}

/** True for the commands that rewrite older facts, and so list the new digests of those facts. */
export function isErasure(
  command: Command | null,
): command is CommandNamed<'textErase' | 'runsPrune' | 'journalRepair'> {
  return ['textErase', 'runsPrune', 'journalRepair'].includes(command?.command ?? '');
}

export function definitionOf({ command }: Command): Definition<Command> {
  return COMMANDS[command] as Definition<unknown>;
}

export async function applyCommand(step: Step, command: Command, at: Micros, cause: Cause): Promise<void> {
  // A damaged journal can hold a payload that is no command. The store must still open, to be repaired.
  if (isKnownCommand(command)) await definitionOf(command).apply?.(command, { step, at, cause });
}
