import type { Node, NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { datasetNamed, pageOf, splitName } from '../api/assets';
import { useHueOf } from '../labels/colours';
import { href, type Parameters } from '../shell/route';
import { classes, formatCount, plural } from '../ui/format';
import { ChevronRight, Crosshair } from '../ui/icons';
import { KindIcon } from '../ui/marks';
import type { Card } from './picture';
import { expanding, type Key, SIDES, selecting, toggling, type View } from './view';

export type CardNode = Node<{
  card: Card;
  view: View;
  /** Changes the view. The table that was touched keeps its place on the screen. */
  change: (touched: Key, changes: (view: View) => Parameters) => void;
}>;

export const MOST_DOTS = 3;

function Dots({ tags, possible }: { tags: string[]; possible: string[] }): ReactNode {
  const hueOf = useHueOf();
  const dots = [
    ...tags.map((tag) => ({ tag, label: tag })),
    ...possible.map((tag) => ({ tag, label: `possibly ${tag}` })),
  ];
  if (dots.length === 0) return null;
  const all = dots.map(({ label }) => label).join(', ');
  return (
    <span className="dots" role="img" aria-label={`tagged ${all}`} title={all}>
      {dots.slice(0, MOST_DOTS).map(({ tag, label }) => (
        <span key={label} className={classes('dot', hueOf(tag), label !== tag && 'possible')} />
      ))}
    </span>
  );
}

export const TableCard = memo(({ data: { card, view, change } }: NodeProps<CardNode>) => {
  const hueOf = useHueOf();
  const { table, rows, moreRows, hidden, isOpen, isFocus, isDim } = card;
  const { key, namespace, name } = table;
  const [folder, leaf] = splitName(name);
  return (
    <div
      className={classes(
        'card',
        isFocus && 'focus',
        isDim && 'dim',
        table.isRemoved && 'removed',
        card.tags[0] && `tagged ${hueOf(card.tags[0])}`,
      )}
      role="group"
      aria-label={name}
    >
      <button
        type="button"
        className="card-head"
        aria-expanded={isOpen}
        title={`${name} in ${namespace}`}
        onClick={() => change(key, (now) => toggling(now, key))}
      >
        <KindIcon kind={table.kind} />
        <span className="card-name clip">{leaf}</span>
        <ChevronRight className="chevron" />
        <span className="card-folder clip">
          {table.isRemoved && 'Removed · '}
          {folder.slice(0, -1) || namespace}
        </span>
        <Dots tags={card.tags} possible={card.possibleTags} />
      </button>
      {!isFocus && (
        <a
          className="card-centre"
          href={view.asOf ? href('/dataset/lineage', { namespace, name, at: view.asOf }) : pageOf(datasetNamed(table))}
          aria-label={`Go to ${name}`}
          title="Go to this dataset"
        >
          <Crosshair />
        </a>
      )}
      {rows.map(({ id, name: column, type, tags, possibleTags, isLit, isSelected }) => (
        <button
          key={id}
          type="button"
          className={classes('card-row', isLit && 'lit', tags[0] ? hueOf(tags[0]) : 'hue-accent')}
          aria-pressed={isSelected}
          title={type ? `${column}: ${type}` : column}
          onClick={() => change(key, (now) => selecting(now, isSelected ? undefined : { table: key, column }))}
        >
          <span className="column-name clip">{column}</span>
          <Dots tags={tags} possible={possibleTags} />
          <span className="column-type clip">{type?.toLowerCase()}</span>
        </button>
      ))}
      {moreRows > 0 && (
        <button
          type="button"
          className="card-row link"
          onClick={() => change(key, ({ full }) => ({ full: [...full, key] }))}
        >
          Show {plural(moreRows, 'more column')}
        </button>
      )}
      {isOpen && rows.length === 0 && <p className="card-row quiet">No known columns</p>}
      {SIDES.filter((side) => hidden[side] > 0).map((side) => (
        <button
          key={side}
          type="button"
          className={`card-more ${side}`}
          aria-label={`${formatCount(hidden[side])} hidden ${side}stream of ${name}`}
          title={`Show more of what is ${side}stream`}
          onClick={({ currentTarget }) => {
            // This button goes with the last hidden neighbour, and would take the focus with it.
            currentTarget.parentElement?.querySelector('button')?.focus({ preventScroll: true });
            change(key, (now) => expanding(now, side, key));
          }}
        >
          +{formatCount(hidden[side])}
        </button>
      ))}
    </div>
  );
});
