import type { ReactNode } from 'react';
import { type RunState, RunTimesDocument, type RunTimesQuery } from '../api/generated';
import { useRead } from '../api/queries';
import { Plot } from '../plots/plot';
import { DAY, formatClock, formatCount, formatDay, formatDuration, iso } from '../ui/format';
import { Panel } from '../ui/page';
import { Loaded } from '../ui/states';

export interface Period {
  start: number;
  step: number;
  steps: number;
}

type Run = RunTimesQuery['runs']['nodes'][number];

/** The most that one page holds. */
const MOST_RUNS = 10_000;

const OUTCOMES: { name: string; hue: string; states: RunState[] }[] = [
  { name: 'Completed', hue: 'hue-calm', states: ['COMPLETED'] },
  { name: 'Running', hue: 'hue-accent', states: ['RUNNING'] },
  { name: 'Failed or aborted', hue: 'hue-bad', states: ['FAILED', 'ABORTED'] },
];

const QUANTILES = [
  { name: 'Median', hue: 'hue-accent', share: 0.5 },
  { name: '95th percentile', hue: 'hue-1', share: 0.95 },
];

function durationAt(share: number, runs: Run[]): number | null {
  const durations = runs.flatMap(({ startedAt, endedAt }) =>
    endedAt ? Date.parse(endedAt) - Date.parse(startedAt) : [],
  );
  return durations.sort((a, b) => a - b)[Math.ceil(share * durations.length) - 1] ?? null;
}

export function RunPlots({ period: { start, step, steps } }: { period: Period }): ReactNode {
  const found = useRead(RunTimesDocument, { filter: { since: iso(start) }, first: MOST_RUNS }, { poll: true });
  const { nodes = [], totalCount } = found.data?.runs ?? {};
  const buckets = Array.from({ length: steps }, (): Run[] => []);
  for (const run of nodes) buckets[Math.floor((Date.parse(run.startedAt) - start) / step)]?.push(run);
  const labels = buckets.map((_, index) => (step < DAY ? formatClock : formatDay)(start + index * step));
  const isCut = (totalCount ?? 0) > nodes.length;
  const note = `by ${step < DAY ? 'hour' : 'day'}${isCut ? `; only the newest ${formatCount(nodes.length)} of ${formatCount(totalCount)}` : ''}`;

  return (
    <div className="grid">
      <Panel title="Runs" note={note}>
        <Loaded from={found}>
          {() => (
            <Plot
              title="Runs by outcome"
              form="columns"
              labels={labels}
              format={formatCount}
              series={OUTCOMES.map(({ states, ...series }) => ({
                ...series,
                values: buckets.map((runs) => runs.filter(({ state }) => states.includes(state)).length),
              }))}
            />
          )}
        </Loaded>
      </Panel>
      <Panel title="How long they took" note={note}>
        <Loaded from={found}>
          {() => (
            <Plot
              title="Durations of runs"
              form="lines"
              labels={labels}
              format={formatDuration}
              series={QUANTILES.map(({ share, ...series }) => ({
                ...series,
                values: buckets.map((runs) => durationAt(share, runs)),
              }))}
            />
          )}
        </Loaded>
      </Panel>
    </div>
  );
}
