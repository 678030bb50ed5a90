import type { ReactNode } from 'react';
import { pageOf, splitName } from '../api/assets';
import { RecentWritesDocument } from '../api/generated';
import { useRead } from '../api/queries';
import { TagName } from '../labels/chips';
import { isVocabulary } from '../labels/colours';
import { KindIcon } from '../ui/marks';
import { Panel } from '../ui/page';
import { Empty, Loaded } from '../ui/states';

const SHOWN = 8;

/** A way into the canvas for somebody who has no name in mind. */
export function RecentWrites(): ReactNode {
  const found = useRead(RecentWritesDocument, {}, { poll: true });
  const datasets = new Map(
    found.data?.runs.nodes.flatMap(({ outputs }) => outputs).map((dataset) => [pageOf(dataset), dataset]),
  );
  return (
    <Panel title="Recently written" note="Open one to see its lineage">
      <Loaded from={found}>
        {() =>
          datasets.size === 0 ? (
            <Empty>No recent run has written a dataset.</Empty>
          ) : (
            <div className="tiles padded">
              {[...datasets].slice(0, SHOWN).map(([link, { namespace, name, kind, tags }]) => {
                const [folder, leaf] = splitName(name);
                const tag = tags.find((one) => !isVocabulary(one.name));
                return (
                  <a key={link} href={link} className="row" title={name}>
                    <KindIcon kind={kind} />
                    <div className="grow">
                      <p className="strong clip">{leaf}</p>
                      <p className="quiet small clip">{folder.slice(0, -1) || namespace}</p>
                    </div>
                    {tag && <TagName name={tag.name} />}
                  </a>
                );
              })}
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}
