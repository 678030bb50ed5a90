// Where the canvas looks. It frames each new subject, and otherwise holds still under the pointer.
import { useReactFlow, type Viewport } from '@xyflow/react';
import { type FocusEvent, type KeyboardEvent, type RefObject, useLayoutEffect, useRef } from 'react';
import { type Box, boundsOf, CARD } from './layout';
import type { Card, Picture } from './picture';
import type { Key } from './view';

export const LEAST_ZOOM = 0.1;
/** Below this, names cannot be read. So it shows a part of a large graph, and not all of it as dust. */
const READABLE_ZOOM = 0.64;
const MARGIN = { x: 32, y: 24 };
/** The legend lies over the bottom. */
const LEGEND_HEIGHT = 40;
const PAN_STEP = 80;
const PAN_KEYS = new Map([
  ['ArrowLeft', [1, 0]],
  ['ArrowRight', [-1, 0]],
  ['ArrowUp', [0, 1]],
  ['ArrowDown', [0, -1]],
]);

const duration = (): number => (matchMedia('(prefers-reduced-motion: reduce)').matches ? 0 : 250);
const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** As much of `all` as fits, with `subject` in sight. */
function framing(pane: HTMLElement, all: Box, subject: Box, leastZoom: number, mostZoom = 1): Viewport {
  const room = { x: pane.clientWidth - 2 * MARGIN.x, y: pane.clientHeight - 2 * MARGIN.y - LEGEND_HEIGHT };
  const zoom = clamp(Math.min(room.x / all.width, room.y / all.height), leastZoom, mostZoom);
  function offset(axis: 'x' | 'y', size: 'width' | 'height'): number {
    const spare = room[axis] - all[size] * zoom;
    const flush = -all[axis] * zoom;
    const centred = room[axis] / 2 - (subject[axis] + subject[size] / 2) * zoom;
    return MARGIN[axis] + (spare >= 0 ? flush + spare / 2 : clamp(centred, flush + spare, flush));
  }
  return { x: offset('x', 'width'), y: offset('y', 'height'), zoom };
}

function isInSight(pane: HTMLElement, box: Box, { x, y, zoom }: Viewport): boolean {
  const [left, top] = [box.x * zoom + x, box.y * zoom + y];
  return (
    left >= 0 && top >= 0 && left + box.width * zoom <= pane.clientWidth && top + box.height * zoom <= pane.clientHeight
  );
}

const boxesOf = (cards: Card[]): Box[] => cards.map(({ box }) => box);
const boxIn = ({ cards }: Picture, key: Key): Box | undefined => cards.find(({ table }) => table.key === key)?.box;
const subjectOf = ({ view }: Picture): string =>
  JSON.stringify([view.depth, view.selected, view.isPathOnly, view.isWide]);

function selectedRowIn({ cards }: Picture): Box | undefined {
  for (const { box, rows } of cards) {
    const index = rows.findIndex(({ isSelected }) => isSelected);
    if (index >= 0) return { ...box, y: box.y + CARD.head + index * CARD.row, height: CARD.row };
  }
  return undefined;
}

export interface Camera {
  zoomIn: () => void;
  zoomOut: () => void;
  showAll: () => void;
  onKeyDown: (event: KeyboardEvent) => void;
  onFocus: (event: FocusEvent) => void;
}

export function useCamera(pane: RefObject<HTMLElement>, picture: Picture, touched: RefObject<Key>): Camera {
  const flow = useReactFlow();
  const last = useRef<Picture>();

  useLayoutEffect(() => {
    const [element, before] = [pane.current, last.current];
    if (!element || !flow.viewportInitialized || before === picture) return;
    last.current = picture;
    const { view, cards } = picture;
    const lit = cards.filter(({ rows }) => rows.some(({ isLit }) => isLit));
    const all = boundsOf(boxesOf(lit.length > 0 ? lit : cards));
    const anchor = touched.current ?? view.focus;
    const [was, is] = [before && boxIn(before, anchor), boxIn(picture, anchor)];
    const { x, y, zoom } = flow.getViewport();
    const held = was && is && { x: x + (was.x - is.x) * zoom, y: y + (was.y - is.y) * zoom, zoom };
    if (held) void flow.setViewport(held);

    if (!before || !held || subjectOf(before) !== subjectOf(picture)) {
      const subject = selectedRowIn(picture) ?? boxIn(picture, view.focus) ?? all;
      void flow.setViewport(framing(element, all, subject, READABLE_ZOOM), { duration: held ? duration() : 0 });
    } else if (view.expansions.length !== before.view.expansions.length || view.open.length > before.view.open.length) {
      const added = boundsOf([is, ...boxesOf(cards.filter(({ table }) => !boxIn(before, table.key)))]);
      const leastZoom = Math.min(READABLE_ZOOM, zoom);
      const whole = boundsOf(boxesOf(cards));
      const wanted = isInSight(element, whole, framing(element, whole, is, leastZoom, zoom)) ? whole : added;
      if (isInSight(element, wanted, held)) return;
      void flow.setViewport(framing(element, wanted, { ...is, height: 0 }, leastZoom, zoom), { duration: duration() });
    }
  }, [flow, pane, picture, touched]);

  function panBy(right: number, down: number): void {
    const { x, y, zoom } = flow.getViewport();
    void flow.setViewport({ x: x + right, y: y + down, zoom });
  }
  const zoomIn = (): void => void flow.zoomIn({ duration: duration() });
  const zoomOut = (): void => void flow.zoomOut({ duration: duration() });
  function showAll(): void {
    const all = boundsOf(boxesOf(picture.cards));
    if (pane.current) void flow.setViewport(framing(pane.current, all, all, LEAST_ZOOM), { duration: duration() });
  }

  return {
    zoomIn,
    zoomOut,
    showAll,
    onKeyDown(event) {
      if (event.metaKey || event.ctrlKey || event.altKey) return;
      const [right, down] = PAN_KEYS.get(event.key) ?? [];
      if (right !== undefined && down !== undefined) panBy(right * PAN_STEP, down * PAN_STEP);
      else if (event.key === '+' || event.key === '=') zoomIn();
      else if (event.key === '-') zoomOut();
      else if (event.key === '0') showAll();
      else return;
      event.preventDefault();
    },
    onFocus({ target, currentTarget }) {
      if (!target.matches('.card :focus-visible')) return;
      const [inner, outer] = [target.getBoundingClientRect(), currentTarget.getBoundingClientRect()];
      const right = clamp(0, outer.left + MARGIN.x - inner.left, outer.right - MARGIN.x - inner.right);
      panBy(right, clamp(0, outer.top + MARGIN.y - inner.top, outer.bottom - MARGIN.y - LEGEND_HEIGHT - inner.bottom));
    },
  };
}
