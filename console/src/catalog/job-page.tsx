import type { ReactNode } from 'react';
import type { Asset } from '../api/assets';
import { JobDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { Owners, Tags } from '../labels/chips';
import { LabelEditor } from '../labels/label-editor';
import { RunList } from '../operations/run-list';
import { useRoute } from '../shell/route';
import { AssetLink, Status } from '../ui/marks';
import { NotFound, Page, Panel } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

function Datasets({ title, datasets }: { title: string; datasets: Asset[] }): ReactNode {
  return (
    <Panel title={title}>
      {datasets.length === 0 && <Empty>Nothing.</Empty>}
      <ul className="rows">
        {datasets.map((dataset) => (
          <li key={`${dataset.namespace} ${dataset.name}`}>
            <AssetLink asset={dataset} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function JobPage(): ReactNode {
  const route = useRoute();
  const named = { namespace: route.get('namespace') ?? '', name: route.get('name') ?? '' };
  const found = useRead(JobDocument, named);
  return (
    <Loaded from={found}>
      {({ job }) => {
        if (!job) return <NotFound>There is no job {named.name}.</NotFound>;
        const sql = job.runs.nodes[0]?.sql;
        return (
          <Page
            title={job.name}
            lead={job.description ?? `A job in ${job.namespace}`}
            actions={<LabelEditor asset={job} />}
          >
            <div className="row wrap labels">
              {job.removedAt && <Status value="RETIRED" />}
              <Tags asset={job} tags={job.tags} />
              <Owners owners={job.owners} />
            </div>
            <div className="grid">
              <Datasets title="Reads" datasets={job.inputs} />
              <Datasets title="Writes" datasets={job.outputs} />
            </div>
            <Panel title="Runs">
              <RunList filter={{ job: named }} empty="It has reported no run." />
            </Panel>
            {sql && (
              <Panel title="SQL of its newest run">
                <pre>{sql.trim()}</pre>
              </Panel>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}
