import type { Micros } from '../../base/time.js';
import type { FindingReport, Severity } from '../../model/findings/finding.js';
import type { FindingKind } from '../../model/generated.js';
import type { PathStep } from '../../model/graph/target.js';
import { type Label, labelOf, nameOf } from '../../model/labels/labels.js';
import type { Policy, RuleHead } from '../../model/policy/format.js';
import { sourceSide } from '../../query/labels/fixed-point.js';
import { rulesAt } from '../../query/labels/labelling.js';
import { nearestOriginPath } from '../../query/labels/origin-paths.js';
import { stepsOf } from '../../query/lineage/path.js';
import type { Asset, Reader } from '../../query/reader/reader.js';

export interface ViolationPath {
  path: PathStep[];
  causedAt?: Micros;
}

/** What is wrong now. It becomes a finding unless it is one already. */
export interface Violation
  extends Pick<
    FindingReport,
    'rule' | 'kind' | 'about' | 'severity' | 'runbook' | 'message' | 'uncertain' | 'change' | 'other'
  > {
  asset: Asset;
  causedAt?: Micros;
  /** Worked out only for a finding that is new or has changed. */
  evidence?: () => Promise<ViolationPath>;
}

/** What a requirement needs in order to be evaluated. */
export interface RuleContext {
  reader: Reader;
  policy: Policy;
  now: Micros;
}

export function breachOf(
  { name, severity = 'error', runbook }: RuleHead,
  kind: FindingKind,
): Pick<Violation, 'rule' | 'kind' | 'about' | 'severity' | 'runbook'> {
  return { rule: name, kind, about: '', severity: severity.toUpperCase() as Severity, runbook };
}

/** The path by which a tag reached an asset, and the time at which that path became complete. */
export async function pathOfTag(reader: Reader, asset: Asset, label: Label): Promise<ViolationPath> {
  const trail = await nearestOriginPath(reader, { asset, label });
  const edges = trail?.path() ?? [];
  const against = sourceSide(await rulesAt(reader, asset.moment), labelOf('tag', nameOf(label))) === 'DOWNSTREAM';
  const times = [...edges, ...(trail?.declarations ?? [])].map(({ since }) => since);
  return {
    path: await stepsOf(reader, edges, asset, against),
    causedAt: times.reduce((a, b) => Math.max(a, b), asset.state.since),
  };
}
