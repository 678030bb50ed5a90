// Where a tag is, and where it may be.
import type { ReactNode } from 'react';
import { type DatasetName, pageOf, splitName } from '../api/assets';
import { HoldersDocument, SpreadDocument, TaggedPlacesDocument } from '../api/generated';
import { usePages, useRead } from '../api/queries';
import { request } from '../api/request';
import { Owners } from '../labels/chips';
import { useHueOf } from '../labels/colours';
import { type Bar, Bars } from '../plots/bars';
import { href } from '../shell/route';
import { formatCount } from '../ui/format';
import { AssetLink } from '../ui/marks';
import { Figure, Panel, Table } from '../ui/page';
import { Empty, Loaded, Paged } from '../ui/states';

const COLUMNS_SHOWN = 4;

function byFolder(datasets: DatasetName[], tag: string, hue: string): Bar[] {
  const bars = new Map<string, Bar>();
  for (const { namespace, name } of datasets) {
    const [prefix] = splitName(name);
    const link = href('/assets', { tag, namespace, prefix: prefix || undefined });
    const bar = bars.get(link) ?? { label: prefix.slice(0, -1) || namespace, value: 0, link, hue };
    bars.set(link, { ...bar, value: bar.value + 1 });
  }
  return [...bars.values()].sort((a, b) => b.value - a.value);
}

function Holders({ tag }: { tag: string }): ReactNode {
  const hue = useHueOf()(tag);
  const holders = usePages(
    ['holders', tag],
    async (after) => (await request(HoldersDocument, { tag, after })).datasets,
  );
  return (
    <Paged from={holders} empty={`Nothing is tagged ${tag}.`}>
      {(datasets) => (
        <Table columns={['Dataset', 'Columns', 'Owners']}>
          {datasets.map((dataset) => {
            const columns = dataset.columns.nodes.filter(({ tags }) => tags.some(({ name }) => name === tag));
            return (
              <tr key={`${dataset.namespace} ${dataset.name}`}>
                <td>
                  <AssetLink asset={dataset} />
                </td>
                <td>
                  <span className="chips">
                    {columns.slice(0, COLUMNS_SHOWN).map((column) => (
                      <a key={column.name} className={`chip ${hue}`} href={pageOf(column)}>
                        {column.name}
                      </a>
                    ))}
                    {columns.length > COLUMNS_SHOWN && (
                      <a className="quiet small" href={pageOf(dataset, 'columns')}>
                        and more
                      </a>
                    )}
                  </span>
                </td>
                <td>
                  {dataset.owners.length > 0 ? (
                    <Owners owners={dataset.owners} />
                  ) : (
                    <span className="quiet">Nobody</span>
                  )}
                </td>
              </tr>
            );
          })}
        </Table>
      )}
    </Paged>
  );
}

export function Whereabouts({ tag }: { tag: string }): ReactNode {
  const hue = useHueOf()(tag);
  const spread = useRead(SpreadDocument, { tag });
  const places = useRead(TaggedPlacesDocument, { tag });
  const { holding, columns, unowned, possible } = spread.data ?? {};
  const counted = places.data?.datasets;
  const allPossible = href('/assets', { possibleTag: tag });
  return (
    <>
      <div className="figures">
        <Figure
          label="Datasets that hold it"
          value={formatCount(holding?.totalCount)}
          link={href('/assets', { tag })}
        />
        <Figure
          label="Columns that hold it"
          value={formatCount(columns?.totalCount)}
          link={href('/assets', { tag, kind: 'column' })}
        />
        <Figure label="Datasets that may" value={formatCount(possible?.totalCount)} link={allPossible} />
        <Figure
          label="Holders with no owner"
          value={formatCount(unowned?.totalCount)}
          isBad={Boolean(unowned?.totalCount)}
          link={href('/assets', { tag, unowned: 'true' })}
        />
      </div>
      <div className="grid leaning">
        <Panel title={`Where ${tag} is`}>
          <Holders tag={tag} />
        </Panel>
        <div className="stack wide">
          <Panel
            title="By folder"
            note={
              counted?.pageInfo.hasNextPage ? `the first ${formatCount(counted.nodes.length)} datasets` : 'datasets'
            }
          >
            <Loaded from={places}>
              {({ datasets }) => (
                <Bars bars={byFolder(datasets.nodes, tag, hue)} format={formatCount} empty="Nowhere." />
              )}
            </Loaded>
          </Panel>
          <Panel title="Where it may be" note="nothing rules it out">
            <Loaded from={spread}>
              {({ possible: { nodes, totalCount } }) => (
                <>
                  {nodes.length === 0 && <Empty>Nowhere else.</Empty>}
                  <ul className="rows">
                    {nodes.map((dataset) => (
                      <li key={`${dataset.namespace} ${dataset.name}`}>
                        <AssetLink asset={dataset} />
                      </li>
                    ))}
                  </ul>
                  {(totalCount ?? 0) > nodes.length && (
                    <a className="more" href={allPossible}>
                      Show all
                    </a>
                  )}
                </>
              )}
            </Loaded>
          </Panel>
        </div>
      </div>
    </>
  );
}
