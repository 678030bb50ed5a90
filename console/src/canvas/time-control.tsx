import { type ReactNode, useState } from 'react';
import type { DatasetName } from '../api/assets';
import { MomentsDocument, type MomentsQuery } from '../api/generated';
import { useRead } from '../api/queries';
import { formatTime, iso, MINUTE } from '../ui/format';
import { History } from '../ui/icons';

/** Changes that follow each other more closely than this are one stop, so that a night's run is one step. */
const QUIET = 5 * MINUTE;

/** The times at which the graph had just changed, oldest first. Each is on a whole second. */
function stopsIn({ dataset, lineage, audit }: MomentsQuery): number[] {
  const edges = lineage?.edges.flatMap((edge) => [edge, ...edge.columnEdges]) ?? [];
  const times = [
    dataset?.firstSeenAt,
    ...(dataset?.schemaVersions.nodes.map(({ at }) => at) ?? []),
    ...edges.flatMap(({ firstSeenAt, endedAt }) => [firstSeenAt, endedAt]),
    ...audit.nodes.map(({ recordedAt }) => recordedAt),
  ];
  const toSecond = (time: string): number => (Math.floor(Date.parse(time) / 1000) + 1) * 1000;
  const born = dataset ? toSecond(dataset.firstSeenAt) : 0;
  const sorted = [...new Set(times.flatMap((time) => (time ? toSecond(time) : [])))].sort((a, b) => a - b);
  return sorted.filter((time, index) => time >= born && (sorted[index + 1] ?? Infinity) - time > QUIET);
}

interface TimeControlProps {
  dataset: DatasetName;
  asOf: string | undefined;
  /** Its stops can wait until the graph is drawn. */
  isReady: boolean;
  onChange: (asOf: string | undefined) => void;
}

export function TimeControl({ dataset, asOf, isReady, onChange }: TimeControlProps): ReactNode {
  const [openedAt] = useState(Date.now);
  const { data, dataUpdatedAt } = useRead(MomentsDocument, dataset, { enabled: isReady });
  // While a date is being typed, the field holds one that is not whole.
  const [typed, setTyped] = useState<string>();
  const stops = data ? stopsIn(data) : [];
  const time = Date.parse(asOf ?? '');
  const isPast = !Number.isNaN(time);
  return (
    <div className={isPast ? 'time-control past' : 'time-control'}>
      <History />
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={isPast ? formatTime(time) : 'Now'}
        title="Step through the times at which this graph changed"
        list="stops"
        disabled={stops.length === 0}
        max={stops.length}
        value={
          isPast
            ? Math.max(
                stops.findLastIndex((stop) => stop <= time),
                0,
              )
            : stops.length
        }
        onChange={({ target }) => {
          const stop = stops[target.valueAsNumber];
          onChange(stop === undefined ? undefined : iso(stop));
        }}
      />
      <datalist id="stops">
        {[...stops.keys(), stops.length].map((index) => (
          <option key={index} value={index} />
        ))}
      </datalist>
      <input
        type="datetime-local"
        aria-label="As of (UTC)"
        title="As of, in UTC"
        min="1900-01-01T00:00"
        max="2199-12-31T23:59"
        value={typed ?? iso(isPast ? time : Math.max(openedAt, dataUpdatedAt)).slice(0, 16)}
        onChange={({ target }) => {
          setTyped(target.value);
          if (target.value && target.validity.valid) onChange(iso(target.valueAsNumber));
        }}
        onBlur={() => setTyped(undefined)}
      />
      {asOf === undefined ? (
        <span className="quiet small">UTC · now</span>
      ) : (
        <button type="button" className="button small" onClick={() => onChange(undefined)}>
          Back to now
        </button>
      )}
    </div>
  );
}
