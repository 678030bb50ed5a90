import type { ReactNode } from 'react';
import { type AssetKind, SearchDocument } from '../api/generated';
import { usePages } from '../api/queries';
import { request } from '../api/request';
import { useRoute } from '../shell/route';
import { formatCount, plural, words } from '../ui/format';
import { X } from '../ui/icons';
import { Page, Panel } from '../ui/page';
import { Paged } from '../ui/states';
import { AssetList } from './asset-list';
import { EnvironmentChoice, useEnvironment } from './environment-choice';

const FACETS = [
  { parameter: 'kind', field: 'kinds' },
  { parameter: 'namespace', field: 'namespaces' },
  { parameter: 'tag', field: 'tags' },
  { parameter: 'owner', field: 'owners' },
] as const;

const VALUES_SHOWN = 8;

function Facet({ parameter, counts }: { parameter: string; counts: { value: string; count: number }[] }): ReactNode {
  const route = useRoute();
  const chosen = route.get(parameter);
  const shown = chosen === undefined ? counts.slice(0, VALUES_SHOWN) : [{ value: chosen, count: 0 }];
  if (shown.length === 0) return null;
  return (
    <div role="group" aria-label={words(parameter)}>
      <p className="eyebrow">{parameter}</p>
      {shown.map(({ value, count }) => (
        <a
          key={value}
          href={route.with({ [parameter]: value === chosen ? undefined : value })}
          aria-current={value === chosen || undefined}
        >
          <span className="clip grow">{parameter === 'kind' ? words(value) : value}</span>
          {value === chosen ? <X /> : <span className="quiet small">{formatCount(count)}</span>}
        </a>
      ))}
    </div>
  );
}

export function SearchPage(): ReactNode {
  const route = useRoute();
  const [text = '', kind, tag] = [route.get('q'), route.get('kind'), route.get('tag')];
  const filter = {
    kinds: kind ? [kind as AssetKind] : undefined,
    tags: tag ? [tag] : undefined,
    environment: useEnvironment(),
    namespace: route.get('namespace'),
    owner: route.get('owner'),
  };
  const hits = usePages(
    ['search', text, filter],
    async (after) => (await request(SearchDocument, { text, filter, after })).search,
    { keep: true },
  );
  const found = hits.firstPage;
  return (
    <Page title={`Results for “${text}”`} actions={<EnvironmentChoice />}>
      <div className="with-facets">
        <nav className="facets" aria-label="Filters">
          {FACETS.map(({ parameter, field }) => (
            <Facet key={parameter} parameter={parameter} counts={found?.counts[field] ?? []} />
          ))}
        </nav>
        <Panel title={found ? plural(found.totalCount ?? 0, 'result') : 'Results'}>
          <Paged from={hits} empty="Nothing matches. Each word must start a word of a name, description, tag or owner.">
            {(items) => <AssetList assets={items.map(({ asset }) => asset)} />}
          </Paged>
        </Panel>
      </div>
    </Page>
  );
}
