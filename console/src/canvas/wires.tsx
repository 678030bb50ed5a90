// Each kind of edge has its own dashes and badge, so that none is told by colour alone.
import { memo, type ReactNode } from 'react';
import { useHueOf } from '../labels/colours';
import { classes } from '../ui/format';
import { EDGE_KINDS, type EdgeKind } from './edge-kinds';
import type { Wire } from './picture';

const GLYPHS: Partial<Record<EdgeKind, string>> = {
  masked: 'M-2.8,-0.6h5.6v4h-5.6zM-1.7,-0.6v-1.2a1.7,1.7 0 0 1 3.4,0v1.2',
  blind: 'M-2,-1.7a2,2 0 1 1 3,1.7q-1,0.5 -1,1.3M0,3.4v0.1',
};

export function WireShape({ path, badge, end, kind, isParsed, emphasis, tag, title }: Omit<Wire, 'id'>): ReactNode {
  const hueOf = useHueOf();
  const glyph = GLYPHS[kind];
  return (
    <g className={classes('wire', kind, emphasis, isParsed && 'parsed', tag && `tagged ${hueOf(tag)}`)}>
      <title>{title}</title>
      <path className="stroke" d={path} />
      <path className="arrow" d={`M${end.x},${end.y}l-6,-3.5v7z`} />
      <g transform={`translate(${badge.x},${badge.y})`}>
        {glyph && <circle className="badge" r={8} />}
        {glyph && <path className="glyph" d={glyph} />}
        {isParsed && <path className="diamond" d={`M${glyph ? '7,2' : '0,-5'}l5,5l-5,5l-5,-5z`} />}
      </g>
    </g>
  );
}

export const Wires = memo(({ wires }: { wires: Wire[] }) =>
  wires.map(({ id, ...wire }) => <WireShape key={id} {...wire} />),
);

export const SAMPLE = { width: 54, height: 18 };

/** A short wire of each look, for a legend. */
export const SAMPLES = [
  ...(Object.keys(EDGE_KINDS) as EdgeKind[]).map((kind) => ({ kind, isParsed: false, ...EDGE_KINDS[kind] })),
  { kind: 'direct' as const, isParsed: true, title: 'Parsed', meaning: "Found in a run's SQL" },
].map(({ kind, isParsed, title, meaning }) => {
  const y = SAMPLE.height / 2;
  const shape = { path: `M0,${y}H${SAMPLE.width}`, badge: { x: 25, y }, end: { x: SAMPLE.width, y } };
  return { title, wire: { ...shape, kind, isParsed, emphasis: 'plain' as const, tag: undefined, title: meaning } };
});
