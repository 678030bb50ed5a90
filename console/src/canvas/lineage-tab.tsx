import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ReactFlowProvider } from '@xyflow/react';
import { type ReactNode, useCallback, useMemo } from 'react';
import type { DatasetName } from '../api/assets';
import { EnvironmentChoice } from '../catalog/environment-choice';
import { useHueOf } from '../labels/colours';
import { currentRoute, go, type Parameters, useRoute } from '../shell/route';
import { download } from '../ui/download';
import { classes, formatCount, formatTime } from '../ui/format';
import { Columns3, Download, Maximize2, Minimize2 } from '../ui/icons';
import { Choices } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Canvas } from './canvas';
import { svgOf } from './export-svg';
import { Inspector } from './inspector';
import { type Picture, pictureOf } from './picture';
import { MOST_LIT, readScene, type Scene } from './scene';
import { TimeControl } from './time-control';
import { DEPTHS, nameOf, selecting, USUAL_DEPTH, type View, viewOf } from './view';

function titleOf({ focus, selected, asOf, environment }: View): string {
  const subject = selected ? `${nameOf(selected.table).name}.${selected.column}` : nameOf(focus).name;
  return `Lineage of ${subject}${environment ? ` in ${environment}` : ''}, ${formatTime(asOf ?? Date.now())} UTC`;
}

function remarkOn({ view, path, shown }: Scene, { cards }: Picture): string | undefined {
  if (path?.isCut) {
    return `This path is long, so only its nearest ${formatCount(MOST_LIT)} columns are followed. Impact lists all that it reaches.`;
  }
  const unseen = [...(path?.rows.keys() ?? [])].filter((key) => !shown.has(key)).length;
  if (unseen > 0) return `Behind the + buttons: ${formatCount(unseen)} more of this path's tables.`;
  if (view.asOf) return `As it was on ${formatTime(view.asOf)} UTC, with the tags of that time.`;
  if (path) return undefined;
  return cards.some(({ isOpen }) => isOpen)
    ? 'Select a column to light its path.'
    : 'Click a table to open its columns.';
}

export default function LineageTab({ dataset: { namespace, name } }: { dataset: DatasetName }): ReactNode {
  const route = useRoute();
  const hueOf = useHueOf();
  const view = viewOf(route, { namespace, name });
  const scene = useQuery({
    queryKey: ['scene', view],
    queryFn: () => readScene(view),
    placeholderData: keepPreviousData,
  });
  const picture = useMemo(() => scene.data && pictureOf(scene.data), [scene.data]);
  const remark = scene.data && picture && remarkOn(scene.data, picture);
  // From the URL as it is then, since a second click can come before the first one's picture.
  const change = useCallback(
    (changes: (now: View) => Parameters) =>
      go(currentRoute().with(changes(viewOf(currentRoute(), { namespace, name })))),
    [namespace, name],
  );
  const resizing = view.isWide ? 'Bring the page back' : 'Fill the window';
  const hasOpen = view.open.length > 0;

  return (
    <div
      className={classes('lineage-body', view.isWide && 'wide')}
      onKeyDown={({ key }) => key === 'Escape' && view.selected && change((now) => selecting(now, undefined))}
    >
      {view.isWide && <h1 className="unseen">{name}</h1>}
      <div className="toolbar">
        <span className="quiet small">Depth</span>
        <Choices label="Depth" parameter="depth" choices={DEPTHS} usual={USUAL_DEPTH} />
        <button
          type="button"
          className="button small"
          onClick={() =>
            change(() => ({
              open: hasOpen ? undefined : picture?.cards.map(({ table }) => table.key),
              full: undefined,
            }))
          }
        >
          <Columns3 />
          {hasOpen ? 'Close all' : 'Open all'}
        </button>
        {view.expansions.length > 0 && (
          <a className="button small" href={route.with({ more: undefined })}>
            Hide expanded
          </a>
        )}
        {view.selected && (
          <label className="check small">
            <input
              type="checkbox"
              checked={view.isPathOnly}
              onChange={({ target }) => change(() => ({ only: target.checked ? 'path' : undefined }))}
            />
            Only the path
          </label>
        )}
        <EnvironmentChoice />
        <span className="grow" />
        <TimeControl
          dataset={{ namespace, name }}
          asOf={view.asOf}
          isReady={!scene.isPending}
          onChange={(at) => go(route.with({ at }), { replace: true })}
        />
        <button
          type="button"
          className="button small"
          disabled={!picture}
          onClick={() =>
            picture && download(`lineage-${name}`, 'svg', 'image/svg+xml', svgOf(picture, titleOf(picture.view), hueOf))
          }
        >
          <Download />
          Export SVG
        </button>
        <a
          className="icon-button"
          href={route.with({ size: view.isWide ? undefined : 'wide' })}
          aria-label={resizing}
          title={resizing}
        >
          {view.isWide ? <Minimize2 /> : <Maximize2 />}
        </a>
      </div>
      <div className="stage" aria-busy={scene.isPending || scene.isPlaceholderData}>
        <Loaded from={scene}>
          {() =>
            picture ? (
              <ReactFlowProvider>
                <Canvas picture={picture} onChange={change} />
              </ReactFlowProvider>
            ) : (
              <Empty>Nothing had named this dataset by then.</Empty>
            )
          }
        </Loaded>
        <div role="status">{remark && !scene.error && <p className="remark">{remark}</p>}</div>
      </div>
      {view.selected && <Inspector view={view} selected={view.selected} />}
    </div>
  );
}
