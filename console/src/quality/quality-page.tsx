import type { ReactNode } from 'react';
import { type FindingStatus, QualityCountsDocument, ScorecardDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { Plot } from '../plots/plot';
import { choiceOf, useRoute } from '../shell/route';
import { formatCount, formatDate, formatDay, formatShare, iso } from '../ui/format';
import { X } from '../ui/icons';
import { Choices, Figure, Page, Panel } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { DriftList } from './drift-list';
import { FindingList } from './finding-list';
import { HeatMap } from './heat-map';
import { domainLabel, domainsOf, type Score, scoreAt, WEEK, WEEKS, weeksOf } from './scores';

const STANDINGS = { open: 'To review', waived: 'Waived', closed: 'Closed' };
const STATUSES: Record<keyof typeof STANDINGS, FindingStatus[]> = {
  open: ['OPEN', 'ACKNOWLEDGED'],
  waived: ['WAIVED'],
  closed: ['RESOLVED', 'ACCEPTED', 'REJECTED'],
};
const SEVERITIES = { all: 'All', ERROR: 'Errors', WARNING: 'Warnings' };

function TestPlot({ scores }: { scores: Score[] }): ReactNode {
  const weeks = weeksOf(scores);
  const tested = domainsOf(scores.filter(({ tests }) => tests > 0));
  if (tested.length === 0) return <Empty>No run reported a test in these weeks.</Empty>;
  const series = tested.map((domain, index) => ({
    name: domainLabel(domain),
    hue: domain === null ? 'hue-none' : `hue-${1 + (index % 7)}`,
    values: weeks.map((week) => scoreAt(scores, week, domain)?.testPassRate ?? null),
  }));
  return (
    <Plot
      title="Tests passed"
      form="lines"
      labels={weeks.map(formatDay)}
      series={series}
      format={formatShare}
      top={1}
    />
  );
}

function Changes(): ReactNode {
  const route = useRoute();
  const start = Date.parse(route.get('week') ?? '');
  const isNarrowed = !Number.isNaN(start);
  const widen = isNarrowed && (
    <a className="button small" href={route.with({ week: undefined })}>
      Week of {formatDate(start)}, all domains <X />
    </a>
  );
  return (
    <Panel title="Schema changes" actions={widen}>
      <DriftList filter={isNarrowed ? { since: iso(start), until: iso(start + WEEK - 1) } : {}} />
    </Panel>
  );
}

export function QualityPage(): ReactNode {
  const route = useRoute();
  const counts = useRead(QualityCountsDocument, {});
  const { errors, open, changes, breaking } = counts.data ?? {};
  const newest = changes?.nodes[0]?.at;
  // A map of empty weeks would say less than one of the last weeks in which anything changed.
  const until = newest && Date.parse(newest) < counts.dataUpdatedAt - (WEEKS - 1) * WEEK ? newest : undefined;
  const scorecard = useRead(ScorecardDocument, { weeks: WEEKS, until }, { enabled: !counts.isPending });
  const severity = choiceOf(route, 'severity', SEVERITIES);
  const note = `by domain and week${until ? `, up to ${formatDate(until)}` : ''}`;

  return (
    <Page title="Quality and drift" lead="What breaks a rule, what waits for a decision, and where schemas move.">
      <div className="figures">
        <Figure label="Findings to review" value={formatCount(open?.totalCount)} />
        <Figure label="Errors among them" value={formatCount(errors?.totalCount)} isBad={Boolean(errors?.totalCount)} />
        <Figure label="Schema changes" value={formatCount(changes?.totalCount)} />
        <Figure
          label="Breaking among them"
          value={formatCount(breaking?.totalCount)}
          isBad={Boolean(breaking?.totalCount)}
        />
      </div>
      <div className="grid leaning">
        <Panel title="Drift" note={note}>
          <Loaded from={scorecard}>
            {(data) =>
              data.scorecard.length > 0 ? (
                <HeatMap scores={data.scorecard} />
              ) : (
                <Empty>There are no datasets yet.</Empty>
              )
            }
          </Loaded>
        </Panel>
        <Panel title="Tests passed" note="by domain and week">
          <Loaded from={scorecard}>{(data) => <TestPlot scores={data.scorecard} />}</Loaded>
        </Panel>
      </div>
      {route.get('week') && <Changes />}
      <Panel
        title="Findings"
        actions={
          <>
            <Choices label="Severity" parameter="severity" choices={SEVERITIES} />
            <Choices label="Status" parameter="status" choices={STANDINGS} />
          </>
        }
      >
        <FindingList
          filter={{
            statuses: STATUSES[choiceOf(route, 'status', STANDINGS)],
            severities: severity === 'all' ? undefined : [severity],
          }}
        />
      </Panel>
      {!route.get('week') && <Changes />}
    </Page>
  );
}
