// A caller that is confined to namespaces reads everything, and writes only there.
import { type Command, targetsOf } from '../commands/command.js';
import { listed } from '../common/text.js';
import { Forbidden } from '../errors.js';
import type { DatasetReport, Name, Report } from '../facts/reports.js';
import type { Naming } from '../identity/naming.js';
import type { Caller } from './roles.js';

/** Besides its own name, a report changes the names that it links to, and the one that it was renamed from. */
function namesChangedBy({ name, symlinks = [], lifecycle }: DatasetReport): Name[] {
  return [name, ...symlinks, ...(lifecycle?.change === 'RENAME' ? [lifecycle.previous] : [])];
}

export class Confinement {
  private constructor(
    private readonly actor: string,
    private readonly patterns: readonly string[],
    private readonly naming: Naming,
  ) {}

  static of({ actor, namespaces }: Caller, naming: Naming): Confinement | undefined {
    return namespaces && new Confinement(actor, namespaces, naming);
  }

  /** An alias is the namespace that it points to. */
  allows(sent: string): boolean {
    const namespace = this.naming.namespace(sent);
    return this.patterns.some((pattern) =>
      pattern.endsWith('*') ? namespace.startsWith(pattern.slice(0, -1)) : namespace === this.naming.namespace(pattern),
    );
  }

  /** An input may be anywhere. The ingestor has skipped what a foreign one would declare. */
  checkReport(report: Report): void {
    if (report.type === 'parse') throw this.refusal('only the server parses SQL');
    if (report.type === 'snapshot') return this.check([report]);
    if (report.type === 'dataset') return this.check(namesChangedBy(report.dataset));
    const { job, inputs, outputs } = report;
    const targets = job.explicitLineage?.targets.map(({ name }) => name) ?? [];
    const links = inputs.flatMap(({ symlinks = [] }) => symlinks);
    this.check([job.name, ...outputs.flatMap(namesChangedBy), ...targets, ...links]);
  }

  /** An edge belongs to its target. */
  checkCommand(command: Command): void {
    const targets = 'edges' in command ? command.edges.map(({ to }) => to) : targetsOf(command);
    if (targets.length === 0) throw this.refusal(`${command.command} applies everywhere`);
    this.check(targets);
  }

  private check(names: readonly { namespace: string }[]): void {
    const foreign = names.find(({ namespace }) => !this.allows(namespace));
    if (foreign) throw this.refusal(`this would write in ${foreign.namespace}`);
  }

  private refusal(why: string): Forbidden {
    return new Forbidden(`${this.actor} may write only in ${listed(this.patterns) || 'no namespace'}, and ${why}.`);
  }
}
