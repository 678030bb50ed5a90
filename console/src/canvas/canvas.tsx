import '@xyflow/react/dist/base.css';
import { Background, MiniMap, ReactFlow, ViewportPortal } from '@xyflow/react';
import { type ReactNode, useMemo, useRef } from 'react';
import { useHueOf } from '../labels/colours';
import type { Parameters } from '../shell/route';
import { Maximize, Minus, Plus } from '../ui/icons';
import { type CardNode, TableCard } from './card';
import { type Picture, tagsIn } from './picture';
import { LEAST_ZOOM, useCamera } from './use-camera';
import type { Key, View } from './view';
import { SAMPLE, SAMPLES, WireShape, Wires } from './wires';

const NODE_TYPES = { table: TableCard };
const CARDS_FOR_A_MAP = 18;
const MAP_SIZE = { width: 150, height: 96 };

function Legend({ tags }: { tags: string[] }): ReactNode {
  const hueOf = useHueOf();
  return (
    <ul className="legend" aria-label="Legend">
      {SAMPLES.map(({ title, wire }) => (
        <li key={title} title={wire.title}>
          <svg {...SAMPLE} aria-hidden>
            <WireShape {...wire} />
          </svg>
          {title}
        </li>
      ))}
      {tags.map((tag) => (
        <li key={`tag ${tag}`} className={`swatch ${hueOf(tag)}`}>
          {tag}
        </li>
      ))}
    </ul>
  );
}

interface CanvasProps {
  picture: Picture;
  onChange: (changes: (view: View) => Parameters) => void;
}

export function Canvas({ picture, onChange }: CanvasProps): ReactNode {
  const pane = useRef<HTMLDivElement>(null);
  const touched = useRef<Key | null>(null);
  const camera = useCamera(pane, picture, touched);
  const nodes = useMemo(() => {
    const change: CardNode['data']['change'] = (key, changes) => {
      touched.current = key;
      onChange(changes);
    };
    return picture.cards.map((card): CardNode => {
      const { x, y, width, height } = card.box;
      const data = { card, view: picture.view, change };
      return { id: encodeURIComponent(card.table.key), type: 'table', position: { x, y }, width, height, data };
    });
  }, [picture, onChange]);

  return (
    <div
      ref={pane}
      className="canvas"
      role="group"
      aria-label="Lineage canvas. Arrow keys pan; plus, minus and zero zoom"
      tabIndex={0}
      onKeyDown={camera.onKeyDown}
      onFocus={camera.onFocus}
    >
      <ReactFlow
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        minZoom={LEAST_ZOOM}
        maxZoom={1.6}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        panActivationKeyCode={null}
        deleteKeyCode={null}
        disableKeyboardA11y
      >
        <Background gap={24} size={2} />
        {/* One drawing for all wires: a component of the library's for each would make an open hub slow. */}
        <ViewportPortal>
          <svg className="wires" aria-hidden>
            <Wires wires={picture.wires} />
          </svg>
        </ViewportPortal>
        {nodes.length >= CARDS_FOR_A_MAP && <MiniMap position="top-right" style={MAP_SIZE} pannable />}
      </ReactFlow>
      <Legend tags={tagsIn(picture)} />
      <div className="zoom">
        <button type="button" className="icon-button" aria-label="Zoom out" title="Zoom out" onClick={camera.zoomOut}>
          <Minus />
        </button>
        <button type="button" className="icon-button" aria-label="Zoom in" title="Zoom in" onClick={camera.zoomIn}>
          <Plus />
        </button>
        <button type="button" className="icon-button" aria-label="Show all" title="Show all" onClick={camera.showAll}>
          <Maximize />
        </button>
      </div>
    </div>
  );
}
