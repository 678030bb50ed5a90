// The picture as a file that stands alone: plain shapes and text, in the colours of the theme that is on.
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { splitName } from '../api/assets';
import { HueContext, type HueOf } from '../labels/colours';
import { classes, formatCount, plural } from '../ui/format';
import { MOST_DOTS } from './card';
import { boundsOf, CARD } from './layout';
import { type Card, type Picture, tagsIn } from './picture';
import { SAMPLE, SAMPLES, WireShape, Wires } from './wires';

const MARGIN = 48;
const INSET = 12;
const LEGEND_STEP = 124;
const LEGEND_LINE = 24;
const PAINT = ['fill', 'fill-opacity', 'stroke', 'stroke-width', 'stroke-dasharray', 'stroke-linecap', 'opacity'];
const TYPE = ['fill', 'font-size', 'font-weight'];

/** SVG text does not clip itself. */
function shorten(text: string, most: number): string {
  const letters = Array.from(text);
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : text;
}

function CardShape({ card, hueOf }: { card: Card; hueOf: HueOf }): ReactNode {
  const { table, box, rows, moreRows, hidden, isFocus, isDim } = card;
  const [folder, leaf] = splitName(table.name);
  const dots = (y: number, tags: string[], possible: string[]): ReactNode =>
    [...tags, ...possible]
      .slice(0, MOST_DOTS)
      .map((tag, index) => (
        <circle
          key={tag}
          className={classes('spot', hueOf(tag), index >= tags.length && 'possible')}
          cx={box.width - 16 - index * 11}
          cy={y}
          r={3.5}
        />
      ));
  const rowTop = (index: number): number => CARD.head + index * CARD.row;
  return (
    <g className={classes(isFocus && 'focus', isDim && 'dim')} transform={`translate(${box.x},${box.y})`}>
      <title>{`${table.name} in ${table.namespace}`}</title>
      <rect className="frame" width={box.width} height={box.height} rx={8} />
      <text className="heading" x={INSET} y={21}>
        {shorten(leaf, 23)}
      </text>
      <text className="aside" x={INSET} y={37}>
        {shorten(`${table.isRemoved ? 'Removed · ' : ''}${folder.slice(0, -1) || table.namespace}`, 25)}
      </text>
      {dots(33, card.tags, card.possibleTags)}
      {rows.map(({ id, name, tags, possibleTags, isLit, isSelected }, index) => (
        <g key={id} className={tags[0] ? hueOf(tags[0]) : 'hue-accent'} transform={`translate(0,${rowTop(index)})`}>
          {isLit && (
            <rect className={classes('glow', isSelected && 'selected')} x={1} width={box.width - 2} height={CARD.row} />
          )}
          <text x={INSET} y={16}>
            {shorten(name, 22)}
          </text>
          {dots(CARD.row / 2, tags, possibleTags)}
        </g>
      ))}
      {moreRows > 0 && (
        <text className="aside" x={INSET} y={rowTop(rows.length) + 16}>
          {plural(moreRows, 'more column')}
        </text>
      )}
      {hidden.up > 0 && <text className="aside" x={-5} y={12} textAnchor="end">{`+${formatCount(hidden.up)}`}</text>}
      {hidden.down > 0 && <text className="aside" x={box.width + 5} y={12}>{`+${formatCount(hidden.down)}`}</text>}
    </g>
  );
}

function Drawing({ picture, title, hueOf }: { picture: Picture; title: string; hueOf: HueOf }): ReactNode {
  const bends = picture.wires.map(({ badge }) => ({ ...badge, width: 0, height: 0 }));
  const bounds = boundsOf([...picture.cards.map(({ box }) => box), ...bends]);
  const tags = tagsIn(picture);
  const perLine = Math.max(SAMPLES.length, Math.floor(bounds.width / LEGEND_STEP));
  const legendTop = bounds.height + 2 * MARGIN + 12;
  const width = Math.max(bounds.width, perLine * LEGEND_STEP) + 2 * MARGIN;
  const height = legendTop + Math.ceil((SAMPLES.length + tags.length) / perLine) * LEGEND_LINE + 16;
  const slot = (index: number): string =>
    `translate(${MARGIN + (index % perLine) * LEGEND_STEP},${legendTop + Math.floor(index / perLine) * LEGEND_LINE})`;
  return (
    <svg
      className="drawing"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      fontFamily="Inter, Helvetica, Arial, sans-serif"
    >
      <title>{title}</title>
      <rect className="ground" width={width} height={height} />
      <text className="heading" x={MARGIN} y={34}>
        {title}
      </text>
      <g transform={`translate(${MARGIN - bounds.x},${MARGIN + 20 - bounds.y})`}>
        <Wires wires={picture.wires} />
        {picture.cards.map((card) => (
          <CardShape key={card.table.key} card={card} hueOf={hueOf} />
        ))}
      </g>
      {SAMPLES.map(({ title: name, wire }, index) => (
        <g key={name} transform={slot(index)}>
          <WireShape {...wire} />
          <text className="aside" x={SAMPLE.width + 8} y={13}>
            {name}
          </text>
        </g>
      ))}
      {tags.map((tag, index) => (
        <g key={tag} transform={slot(SAMPLES.length + index)}>
          <circle className={`spot ${hueOf(tag)}`} cx={4} cy={9} r={3.5} />
          <text className="aside" x={14} y={13}>
            {shorten(tag, 18)}
          </text>
        </g>
      ))}
    </svg>
  );
}

export function svgOf(picture: Picture, title: string, hueOf: HueOf): string {
  // It is drawn in the page for a moment, so that what the stylesheet says can be written into it.
  const host = document.body.appendChild(document.createElement('div'));
  host.hidden = true;
  const root = createRoot(host);
  try {
    flushSync(() =>
      root.render(
        <HueContext.Provider value={hueOf}>
          <Drawing picture={picture} title={title} hueOf={hueOf} />
        </HueContext.Provider>,
      ),
    );
    const painted = [...host.querySelectorAll('rect, path, circle, text')].map((shape) => {
      const style = getComputedStyle(shape);
      return {
        shape,
        values: (shape.tagName === 'text' ? TYPE : PAINT).map((name) => [name, style.getPropertyValue(name)] as const),
      };
    });
    for (const { shape, values } of painted) for (const [name, value] of values) shape.setAttribute(name, value);
    // A name may hold characters that XML cannot.
    return new XMLSerializer()
      .serializeToString(host.firstChild as Node)
      .replace(/[^\t\n\r -\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
  } finally {
    root.unmount();
    host.remove();
  }
}
