import type { Step } from '../apply/graph/step.js';
import { joinNewNames, relink } from '../apply/identity/kin.js';
import { link, MERGE, setLinked } from '../apply/identity/links.js';
import { ClaimLog } from '../apply/lineage/claim-log.js';
import { nameColumns } from '../apply/lineage/post-claims.js';
import { mapAll } from '../base/collections.js';
import { extended } from '../base/objects.js';
import { stampOf } from '../base/stamp.js';
import { FOREVER, type Micros } from '../base/time.js';
import type { Cause } from '../model/feed/cause.js';
import type { Authorship } from '../model/graph/state.js';
import type { EdgeEnds, Target } from '../model/graph/target.js';
import { tagName } from '../model/labels/labels.js';
import { fileApproval, fileCarryOver, fileCheck } from '../query/checks/checks.js';
import { define } from '../query/labels/definitions.js';
import { Clerk } from '../rules/findings/file.js';
import { applyPolicy } from '../rules/policy/apply.js';
import type { DatasetSubject, DeclaredEdge, Subject } from '../store/documents/subjects.js';
import { statement } from '../store/neo4j/statements.js';
import { type Command, type CommandNamed, DECLARING, type WITHDRAWING, withdraws } from './command.js';
import { respellPolicy, respellTag } from './respell.js';

const DATASETS_OF_JOB = statement<{ key: string }>('runs/datasets-of-job');

class Applier {
  private readonly authorship: Authorship;

  constructor(
    private readonly step: Step,
    private readonly at: Micros,
    private readonly cause: Cause,
  ) {
    this.authorship = { source: 'API', actor: cause.actor, reason: cause.reason, at };
  }

  async apply(command: Command): Promise<void> {
    const { step, at, cause } = this;
    switch (command.command) {
      case 'tagsAdd':
      case 'tagsBlock':
      case 'tagsRuleOut':
      case 'ownersAdd':
        return this.declare(command as CommandNamed<keyof typeof DECLARING>);
      case 'tagsRemove':
      case 'tagsUnblock':
      case 'ownersRemove':
        return this.withdraw(command as CommandNamed<keyof typeof WITHDRAWING>);
      case 'tagDefine':
        step.redefinedTags.set(tagName(command.tag.name), cause);
        return define(step.records, 'tag', respellTag(command.tag), at);
      case 'ownerDefine':
        return define(step.records, 'owner', command.owner, at);
      case 'descriptionSet':
        return this.describe(command.assets[0], command.description);
      case 'tagsRelease':
        return this.release(command.assets);
      case 'policyApply':
        return applyPolicy(step, respellPolicy(command), at, cause);
      case 'findingsRecord':
        return new Clerk(step, at, cause).record(command);
      case 'findingAcknowledge':
      case 'findingWaive':
      case 'findingAccept':
      case 'findingReject':
        return new Clerk(step, at, cause).decide(command);
      case 'scanResultsRecord':
        for (const [index, target] of command.assets.entries()) {
          step.touched.detections.push({
            scanner: command.scanner,
            target,
            categories: command.categories[index] ?? [],
          });
        }
        return;
      case 'checkRecord':
        return fileCheck(step, command.check, at, cause);
      case 'checksCarryOver':
        return fileCarryOver(step, command);
      case 'checkApprove':
        return fileApproval(step, command, at, cause);
      case 'jobRetire':
        return this.retire(command.assets[0]);
      case 'renameConfirm':
        return this.judgeRename(command.assets[0], 'CONFIRMED');
      case 'renameReject':
        return this.judgeRename(command.assets[0], 'REJECTED');
      case 'datasetsMerge':
      case 'datasetsUnlink':
        return this.relink(command.assets, command.command === 'datasetsMerge');
      case 'edgeDeclare':
        return this.declareEdge(command.edges[0], command.transformations);
      case 'edgeWithdraw':
        for (const ends of command.edges) await this.endEdge(ends);
        return;
      default:
        return;
    }
  }

  private dataset(target: Target): Promise<DatasetSubject> {
    return this.step.commanded('dataset', target, this.at, this.cause);
  }

  private subjects(targets: readonly Target[]): Promise<{ subject: Subject; column?: string }[]> {
    return mapAll(targets, async (target) => ({
      subject: await this.step.commanded(target.kind, target, this.at, this.cause),
      column: target.column,
    }));
  }

  private async declare({ command, assets, names, role }: CommandNamed<keyof typeof DECLARING>): Promise<void> {
    const kind = DECLARING[command];
    for (const { subject, column } of await this.subjects(assets)) {
      const open = subject.declarations.filter(
        (other) => other.until === FOREVER && other.kind === kind && other.column === column,
      );
      for (const given of names) {
        const name = kind === 'owner' ? given : tagName(given);
        const spelling = given === name ? undefined : given;
        const standing = open.findLast((other) => other.name === name);
        if (standing?.spelling && !spelling) {
          standing.spelling = undefined;
          this.step.records.put(subject.key, subject);
        }
        // An earlier rule-out may have lapsed, so a new one always counts.
        if (standing && standing.role === role && kind !== 'ruleOut') continue;
        if (standing) standing.until = this.at;
        const declaration = extended(this.authorship, {
          kind,
          name,
          spelling,
          role,
          column,
          since: this.at,
          until: FOREVER,
        });
        open.push(declaration);
        subject.declarations.push(declaration);
        this.step.changed(subject, 'labels', this.cause);
      }
    }
  }

  private async withdraw({ command, assets, names }: CommandNamed<keyof typeof WITHDRAWING>): Promise<void> {
    for (const { subject, column } of await this.subjects(assets)) {
      for (const declaration of subject.declarations) {
        const { name, spelling, until } = declaration;
        if (
          until !== FOREVER ||
          !withdraws(command, declaration) ||
          declaration.column !== column ||
          !names.some((given) => given === name || given === spelling)
        ) {
          continue;
        }
        declaration.until = this.at;
        this.step.changed(subject, 'labels', this.cause);
      }
    }
  }

  private async describe(target: Target, value: string | null): Promise<void> {
    for (const { subject, column } of await this.subjects([target])) {
      subject.descriptions.push({ at: this.at, value, column });
      this.step.changed(subject, 'mention', this.cause);
    }
  }

  private async release(targets: readonly Target[]): Promise<void> {
    for (const target of targets) {
      const subject = await this.dataset(target);
      subject.releases = [...(subject.releases ?? []), { at: this.at, column: target.column }];
      this.step.changed(subject, 'edges', this.cause);
    }
  }

  private async retire(target: Target): Promise<void> {
    const { step, at, cause } = this;
    const job = await step.commanded('job', target, at, cause);
    job.retirements.push(at);
    step.changed(job, 'edges', cause);
    await mapAll(await step.cypher.run(DATASETS_OF_JOB, { job: job.key }), async ({ key }) => {
      await mapAll((await step.dataset(key)).scopes, async (scope) =>
        (await ClaimLog.open(step, scope, key)).retire(at),
      );
      step.markStale('dataset', key, 'edges', cause);
    });
  }

  private async judgeRename(target: Target, value: 'CONFIRMED' | 'REJECTED'): Promise<void> {
    const subject = await this.dataset(target);
    subject.renameVerdicts.push({ at: this.at, value, column: target.column ?? '' });
    this.step.changed(subject, 'labels', this.cause);
  }

  private async relink([from, to]: [Target, Target], linked: boolean): Promise<void> {
    const pair: [DatasetSubject, DatasetSubject] = [await this.dataset(from), await this.dataset(to)];
    if (pair[0] === pair[1]) return;
    await joinNewNames(this.step);
    setLinked(this.step, pair, linked, this.cause);
    for (const subject of pair) await relink(this.step, subject, this.cause);
    if (linked) link(this.step, ...pair, MERGE, stampOf(this.at, 0, ''), this.cause);
  }

  private async endEdge({ from, to }: EdgeEnds): Promise<void> {
    const [source, target] = [await this.dataset(from), await this.dataset(to)];
    for (const edge of target.declaredEdges) {
      const { columns, until } = edge;
      if (until === FOREVER && edge.from === source.key && columns?.from === from.column && columns?.to === to.column) {
        edge.until = this.at;
      }
    }
    this.step.changed(target, 'edges', this.cause);
  }

  private async declareEdge(ends: EdgeEnds, transformations: DeclaredEdge['transformations']): Promise<void> {
    const { step, at, cause, authorship } = this;
    const { from, to } = ends;
    await this.endEdge(ends);
    const [source, target] = [await this.dataset(from), await this.dataset(to)];
    const columns =
      from.column !== undefined && to.column !== undefined ? { from: from.column, to: to.column } : undefined;
    if (columns) {
      await nameColumns(step, source, [columns.from], at, cause);
      await nameColumns(step, target, [columns.to], at, cause);
    }
    target.declaredEdges.push({ from: source.key, columns, transformations, authorship, since: at, until: FOREVER });
  }
}

/** Files what a command says under the names it says it of, and marks what must be derived again. */
export function applyCommand(step: Step, command: Command, at: Micros, cause: Cause): Promise<void> {
  return new Applier(step, at, cause).apply(command);
}
