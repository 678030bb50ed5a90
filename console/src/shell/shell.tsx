import { type ComponentType, createElement, type ReactNode, useContext, useRef, useState } from 'react';
import { PendingFactsDocument } from '../api/generated';
import { useLiveChanges } from '../api/live';
import { useRead } from '../api/queries';
import { BrowseTree } from '../catalog/browse-tree';
import { HomePage } from '../catalog/home-page';
import { JobPage } from '../catalog/job-page';
import { ListPage } from '../catalog/list-page';
import { SearchBox } from '../catalog/search-box';
import { SearchPage } from '../catalog/search-page';
import { DatasetPage } from '../dataset/dataset-page';
import { GovernancePage } from '../governance/governance-page';
import { TagColours } from '../labels/colours';
import { OperationsPage } from '../operations/operations-page';
import { QualityPage } from '../quality/quality-page';
import { signOut, ViewerContext } from '../session/viewer';
import { formatCount } from '../ui/format';
import { Activity, Braces, House, ListChecks, LogOut, PanelLeft, ShieldCheck } from '../ui/icons';
import { NotFound } from '../ui/page';
import { Boundary, Loading } from '../ui/states';
import logo from './logo.svg';
import { useRoute } from './route';
import { ThemeSwitch } from './theme';

const PAGES = new Map<string, ComponentType>([
  ['', HomePage],
  ['search', SearchPage],
  ['assets', ListPage],
  ['dataset', DatasetPage],
  ['job', JobPage],
  ['operations', OperationsPage],
  ['quality', QualityPage],
  ['governance', GovernancePage],
]);

const SECTIONS = [
  { path: '/', title: 'Overview', Icon: House },
  { path: '/operations', title: 'Operations', Icon: Activity },
  { path: '/quality', title: 'Quality and drift', Icon: ListChecks },
  { path: '/governance', title: 'Governance', Icon: ShieldCheck },
];

const LIVE_LABELS = { connecting: 'Connecting', live: 'Live', offline: 'Reconnecting' };
const WIDE = '(min-width: 900px)';

function Account(): ReactNode {
  const viewer = useContext(ViewerContext);
  if (!viewer || viewer.credential === 'NONE') return null;
  return (
    <>
      <span className="account clip" title={viewer.roles.join(', ').toLowerCase()}>
        {viewer.actor}
      </span>
      <button type="button" className="icon-button" aria-label="Sign out" title="Sign out" onClick={signOut}>
        <LogOut />
      </button>
    </>
  );
}

/** The console's reads do not wait for pending facts, so it must say that they are missing. */
function PendingFacts(): ReactNode {
  const facts = useRead(PendingFactsDocument, {}, { poll: true }).data?.pendingFacts.facts;
  if (!facts) return null;
  return (
    <span className="live connecting" role="status" title="These events are stored, and no page shows them yet">
      {formatCount(facts)} pending
    </span>
  );
}

export function Shell(): ReactNode {
  const route = useRoute();
  const status = useLiveChanges();
  const [hasSidebar, setHasSidebar] = useState(() => matchMedia(WIDE).matches);
  const main = useRef<HTMLElement>(null);
  const section = route.path.split('/')[1] ?? '';

  const subject = JSON.stringify([section, route.get('name') && route.get('namespace'), route.get('name')]);

  if (status === 'starting') return <Loading />;
  return (
    <TagColours>
      <div className="shell">
        <header className="topbar">
          <button type="button" className="button skip" onClick={() => main.current?.focus()}>
            Skip to the content
          </button>
          <div className="brand">
            <a href="#/">
              <img src={logo} alt="" width={26} height={26} />
              <span>Headwater</span>
            </a>
            <button
              type="button"
              className="icon-button"
              aria-label="Sidebar"
              title="Sidebar"
              aria-expanded={hasSidebar}
              onClick={() => setHasSidebar(!hasSidebar)}
            >
              <PanelLeft />
            </button>
          </div>
          <SearchBox onChosen={() => main.current?.focus()} />
          <div className="topbar-end">
            <PendingFacts />
            <span className={`live ${status}`} role="status" title="Changes made elsewhere appear as they happen">
              {LIVE_LABELS[status]}
            </span>
            <a className="icon-button" href="graphql" aria-label="API explorer" title="API explorer">
              <Braces />
            </a>
            <ThemeSwitch />
            <Account />
          </div>
        </header>
        <div
          className="sidebar"
          hidden={!hasSidebar}
          onClick={({ target }) => (target as Element).closest('a') && setHasSidebar(matchMedia(WIDE).matches)}
        >
          <nav aria-label="Sections" className="sections">
            {SECTIONS.map(({ path, title, Icon }) => (
              <a key={path} href={`#${path}`} aria-current={route.path === path ? 'page' : undefined}>
                <Icon />
                {title}
              </a>
            ))}
          </nav>
          <BrowseTree />
        </div>
        <main ref={main} tabIndex={-1}>
          <div key={subject} className="scroller">
            <Boundary>{createElement(PAGES.get(section) ?? NotFound)}</Boundary>
          </div>
        </main>
      </div>
    </TagColours>
  );
}
