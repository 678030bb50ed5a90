import type { ReactNode } from 'react';
import { splitName } from '../api/assets';
import { FailedRunsDocument, type FailedRunsQuery } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { useRoute } from '../shell/route';
import { AssetLink, Time } from '../ui/marks';
import { Panel } from '../ui/page';
import { Empty, Paged } from '../ui/states';
import { RootCause } from './root-cause';

/** A dataset to look upstream from, and when. These are also the parameters of the URL. */
type Question = { namespace: string; dataset: string; at: string | undefined };

const QUESTIONS_PER_RUN = 3;

/** A job that writes nothing, such as a test, fails over what it reads. */
function questionsOf({ job, endedAt }: FailedRunsQuery['runs']['nodes'][number]): Question[] {
  return (job.outputs.length > 0 ? job.outputs : job.inputs)
    .slice(0, QUESTIONS_PER_RUN)
    .map(({ namespace, name }) => ({ namespace, dataset: name, at: endedAt ?? undefined }));
}

/** Failed runs, beside the root cause of the one that is picked: at first, the newest. */
export function Failures({ since }: { since: string }): ReactNode {
  const route = useRoute();
  const runs = usePages(
    ['failures', since],
    async (after) => (await request(FailedRunsDocument, { since, after })).runs,
    { poll: true },
  );
  const [namespace, dataset] = [route.get('namespace'), route.get('dataset')];
  const picked =
    namespace && dataset ? { namespace, dataset, at: route.get('at') } : runs.data?.flatMap(questionsOf)[0];

  return (
    <div className="grid">
      <Panel title="Failures">
        <Paged from={runs} empty="No run failed in this period.">
          {(items) => (
            <ul className="rows">
              {items.map((run) => (
                <li key={run.id} className="row wrap">
                  <div className="grow">
                    <AssetLink asset={run.job} />
                    {run.error && <p className="error-text indented">{run.error.message}</p>}
                    <p className="quiet small indented">
                      <Time at={run.startedAt} />
                    </p>
                  </div>
                  {questionsOf(run).map((question, index, all) => (
                    <a
                      key={index}
                      className="button small"
                      href={route.with(question)}
                      aria-current={(picked && route.with(question) === route.with(picked)) || undefined}
                    >
                      Root cause{all.length > 1 && ` of ${splitName(question.dataset)[1]}`}
                    </a>
                  ))}
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Panel>
      {picked ? (
        <RootCause dataset={{ namespace: picked.namespace, name: picked.dataset }} asOf={picked.at} />
      ) : (
        <Panel title="Root cause">
          <Empty>When a job fails, what led up to it is shown here.</Empty>
        </Panel>
      )}
    </div>
  );
}
