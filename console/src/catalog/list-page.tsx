import type { ReactNode } from 'react';
import {
  type AssetFilter,
  ColumnsDocument,
  DatasetsDocument,
  JobsDocument,
  type ListedFragment,
} from '../api/generated';
import { type Connection, usePages } from '../api/queries';
import { type Operation, request } from '../api/request';
import { choiceOf, useRoute } from '../shell/route';
import { plural } from '../ui/format';
import { Choices, Page, Panel } from '../ui/page';
import { Paged } from '../ui/states';
import { AssetList } from './asset-list';
import { EnvironmentChoice, useEnvironment } from './environment-choice';

type List = Operation<{ list: Connection<ListedFragment> }, { filter: AssetFilter; after: string | null }>;

const KINDS = { dataset: 'Datasets', column: 'Columns', job: 'Jobs' };
const LISTS: Record<keyof typeof KINDS, List> = {
  dataset: DatasetsDocument,
  column: ColumnsDocument,
  job: JobsDocument,
};

function describe({ namespace, prefix, tag, possibleTag, owner, unowned }: AssetFilter): string {
  return [
    tag && `tagged ${tag}`,
    possibleTag && `that may hold ${possibleTag}`,
    owner && `owned by ${owner}`,
    unowned && 'with no owner',
    prefix && `under ${prefix}`,
    namespace && `in ${namespace}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function ListPage(): ReactNode {
  const route = useRoute();
  const kind = choiceOf(route, 'kind', KINDS);
  const filter: AssetFilter = {
    environment: useEnvironment(),
    namespace: route.get('namespace'),
    prefix: route.get('prefix'),
    tag: route.get('tag'),
    possibleTag: route.get('possibleTag'),
    owner: route.get('owner'),
    unowned: route.get('unowned') === undefined ? undefined : true,
  };
  const assets = usePages(
    ['list', kind, filter],
    async (after) => (await request(LISTS[kind], { filter, after })).list,
  );
  return (
    <Page
      title={`${KINDS[kind]} ${describe(filter)}`}
      actions={
        <>
          <EnvironmentChoice />
          <Choices label="Kind" parameter="kind" choices={KINDS} />
        </>
      }
    >
      <Panel title={assets.firstPage ? plural(assets.firstPage.totalCount ?? 0, kind) : KINDS[kind]}>
        <Paged from={assets} empty="There are none.">
          {(items) => <AssetList assets={items} />}
        </Paged>
      </Panel>
    </Page>
  );
}
