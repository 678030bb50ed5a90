import { type ReactNode, useState } from 'react';
import { type DatasetName, datasetNamed, pageOf } from '../api/assets';
import { BrowseDocument, NamespacesDocument } from '../api/generated';
import { usePages, useRead } from '../api/queries';
import { request } from '../api/request';
import { useRoute } from '../shell/route';
import { formatCount } from '../ui/format';
import { ChevronRight, Folder, Server, Table2 } from '../ui/icons';
import { Loaded, Paged } from '../ui/states';

interface Place {
  namespace: string;
  prefix: string;
  /** The dataset on the screen. The folders that lead to it open by themselves. */
  current: DatasetName | undefined;
}

const reveal = (link: HTMLElement | null): void => link?.scrollIntoView({ block: 'nearest' });

function Level({ namespace, prefix, current }: Place): ReactNode {
  const entries = usePages(
    ['browse', namespace, prefix],
    async (after) => (await request(BrowseDocument, { namespace, prefix, after })).browse,
  );
  return (
    <Paged from={entries} empty="Nothing here.">
      {(items) => (
        <ul>
          {items.map(({ name, prefix: inner, datasetCount, dataset }) =>
            dataset ? (
              <li key={`dataset ${dataset.name}`}>
                <a
                  href={pageOf(datasetNamed(dataset))}
                  title={dataset.name}
                  {...(current?.namespace === namespace &&
                    current.name === dataset.name && { 'aria-current': 'page', ref: reveal })}
                >
                  <Table2 />
                  <span className="clip">{name || dataset.name}</span>
                </a>
              </li>
            ) : (
              <Branch
                key={`folder ${inner}`}
                name={name || (inner ?? '')}
                count={datasetCount}
                place={{ namespace, prefix: inner ?? '', current }}
                isAlone={items.length === 1}
              />
            ),
          )}
        </ul>
      )}
    </Paged>
  );
}

interface BranchProps {
  name: string;
  count: number;
  place: Place;
  isAlone: boolean;
}

function Branch({ name, count, place, isAlone }: BranchProps): ReactNode {
  const { namespace, prefix, current } = place;
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? (isAlone || (current?.namespace === namespace && current.name.startsWith(prefix)));
  return (
    <li>
      <button type="button" aria-expanded={isOpen} title={name} onClick={() => setChoice(!isOpen)}>
        <ChevronRight className="chevron" />
        {prefix === '' ? <Server /> : <Folder />}
        <span className="clip grow">{name}</span>
        <span className="quiet small">{formatCount(count)}</span>
      </button>
      {isOpen && <Level {...place} />}
    </li>
  );
}

export function BrowseTree(): ReactNode {
  const route = useRoute();
  const namespaces = useRead(NamespacesDocument, {});
  const current = route.path.startsWith('/dataset')
    ? { namespace: route.get('namespace') ?? '', name: route.get('name') ?? '' }
    : undefined;
  return (
    <nav className="tree" aria-label="Browse">
      <p className="eyebrow">Browse</p>
      <Loaded from={namespaces}>
        {(data) => {
          const filled = data.namespaces.filter(({ counts }) => counts.datasets > 0);
          if (filled.length === 0) return <p className="quiet small">No datasets yet.</p>;
          return (
            <ul>
              {filled.map(({ name, counts }) => (
                <Branch
                  key={name}
                  name={name}
                  count={counts.datasets}
                  place={{ namespace: name, prefix: '', current }}
                  isAlone={filled.length === 1}
                />
              ))}
            </ul>
          );
        }}
      </Loaded>
    </nav>
  );
}
