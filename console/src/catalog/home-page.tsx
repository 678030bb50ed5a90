import type { ReactNode } from 'react';
import {
  type CountsFragment,
  NamespacesDocument,
  type NamespacesQuery,
  OpenFindingCountDocument,
  OwnersDocument,
  TagsDocument,
} from '../api/generated';
import { useRead } from '../api/queries';
import { AuditTrail } from '../governance/audit-trail';
import { inOrder, useHueOf } from '../labels/colours';
import { Bars } from '../plots/bars';
import { href } from '../shell/route';
import { formatCount } from '../ui/format';
import { Figure, Page, Panel } from '../ui/page';
import { Loaded } from '../ui/states';
import { FirstEvent } from './first-event';
import { RecentWrites } from './recent-writes';

interface RankingProps {
  parameter: 'namespace' | 'tag' | 'owner';
  items: { name: string; counts: CountsFragment }[];
  empty: string;
}

function Ranking({ parameter, items, empty }: RankingProps): ReactNode {
  const hueOf = useHueOf();
  const ranked = items
    .filter(({ counts }) => counts.datasets > 0)
    .sort((a, b) => b.counts.datasets - a.counts.datasets);
  const bars = (parameter === 'tag' ? inOrder(ranked) : ranked).map(({ name, counts }) => ({
    label: name,
    value: counts.datasets,
    link: href('/assets', { [parameter]: name }),
    hue: parameter === 'tag' ? hueOf(name) : undefined,
  }));
  return <Bars bars={bars} format={formatCount} empty={empty} />;
}

function Overview({ namespaces }: NamespacesQuery): ReactNode {
  const tags = useRead(TagsDocument, {});
  const owners = useRead(OwnersDocument, {});
  const findings = useRead(OpenFindingCountDocument, {}).data?.findings.totalCount;
  const total = (kind: keyof CountsFragment): string =>
    formatCount(namespaces.reduce((sum, { counts }) => sum + counts[kind], 0));
  return (
    <Page
      title="Overview"
      lead="Search for a table or a column, or pick one from the tree, to see where its data goes."
    >
      <div className="figures">
        <Figure label="Datasets" value={total('datasets')} link={href('/assets')} />
        <Figure label="Columns" value={total('columns')} link={href('/assets', { kind: 'column' })} />
        <Figure label="Jobs" value={total('jobs')} link={href('/assets', { kind: 'job' })} />
        <Figure
          label="Findings to review"
          value={formatCount(findings)}
          isBad={Boolean(findings)}
          link={href('/quality')}
        />
      </div>
      <RecentWrites />
      <div className="grid thirds">
        <Panel title="Namespaces" note="by datasets">
          <Ranking parameter="namespace" items={namespaces} empty="No job has named a dataset yet." />
        </Panel>
        <Panel title="Tags" note="by datasets">
          <Loaded from={tags}>
            {(data) => <Ranking parameter="tag" items={data.tags} empty="Nothing is tagged yet." />}
          </Loaded>
        </Panel>
        <Panel title="Owners" note="by datasets">
          <Loaded from={owners}>
            {(data) => <Ranking parameter="owner" items={data.owners} empty="Nothing has an owner yet." />}
          </Loaded>
        </Panel>
      </div>
      <Panel title="Latest changes">
        <AuditTrail filter={{}} pageSize={8} />
      </Panel>
    </Page>
  );
}

export function HomePage(): ReactNode {
  // A job with no datasets puts nothing in the feed.
  const namespaces = useRead(NamespacesDocument, {}, { poll: true });
  return (
    <Loaded from={namespaces}>
      {(data) => (data.namespaces.length > 0 ? <Overview {...data} /> : <FirstEvent />)}
    </Loaded>
  );
}
