// Series over time, as stacked columns or as lines.
import { type ScaleBand, type ScaleLinear, scaleBand, scaleLinear } from 'd3-scale';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Table } from '../ui/page';

export interface Series {
  name: string;
  /** A class that sets `--hue`. */
  hue: string;
  values: (number | null)[];
}

interface PlotProps {
  title: string;
  form: 'columns' | 'lines';
  labels: string[];
  series: Series[];
  format: (value: number) => string;
  /** The top of the axis, where that is fixed. */
  top?: number;
}

interface MarksProps {
  series: Series[];
  x: ScaleBand<number>;
  y: ScaleLinear<number, number>;
}

const HEIGHT = 190;
const MARGIN = { top: 10, right: 12, bottom: 24, left: 52 };
const LABEL_WIDTH = 64;
const WIDEST_COLUMN = 36;

const sumAt = (series: Series[], index: number): number =>
  series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0);
const middle = (x: ScaleBand<number>, index: number): number => (x(index) ?? 0) + x.bandwidth() / 2;

function Columns({ series, x, y }: MarksProps): ReactNode {
  const width = Math.min(x.bandwidth() * 0.7, WIDEST_COLUMN);
  return series.map(({ name, hue, values }, layer) => (
    <g key={name} className={hue}>
      {values.map((value, index) => {
        if (!value) return null;
        const base = sumAt(series.slice(0, layer), index);
        // One failure among thousands must still show.
        const height = Math.max(y(base) - y(base + value), 2);
        return (
          <rect
            key={index}
            className="mark"
            x={middle(x, index) - width / 2}
            y={y(base) - height}
            width={width}
            height={height}
            rx={2}
          />
        );
      })}
    </g>
  ));
}

function Lines({ series, x, y }: MarksProps): ReactNode {
  return series.map(({ name, hue, values }) => {
    const step = (value: number | null, index: number): string =>
      value === null ? '' : `${values[index - 1] == null ? 'M' : 'L'}${middle(x, index)},${y(value)}`;
    return (
      <g key={name} className={hue}>
        <path className="line" d={values.map(step).join('')} />
        {values.map(
          (value, index) =>
            value !== null && <circle key={index} className="mark" cx={middle(x, index)} cy={y(value)} r={3} />,
        )}
      </g>
    );
  });
}

export function Plot({ title, form, labels, series, format, top }: PlotProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    observer.observe(box.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);

  const indexes = [...labels.keys()];
  const heights =
    form === 'columns' ? indexes.map((index) => sumAt(series, index)) : series.flatMap(({ values }) => values);
  const x = scaleBand(indexes, [MARGIN.left, Math.max(width - MARGIN.right, MARGIN.left)]);
  const y = scaleLinear([0, top ?? Math.max(1, ...heights.map(Number))], [HEIGHT - MARGIN.bottom, MARGIN.top]).nice(4);
  const stride = Math.ceil(LABEL_WIDTH / Math.max(x.step(), 1));
  const shown = (value: number | null | undefined): string => (value == null ? '–' : format(value));
  const Marks = form === 'columns' ? Columns : Lines;

  return (
    <div className="plot" ref={box}>
      <svg width={width} height={HEIGHT} role="img" aria-label={title} onPointerLeave={() => setPointed(undefined)}>
        {y
          .ticks(4)
          .filter((tick) => top !== undefined || Number.isInteger(tick))
          .map((tick) => (
            <g key={tick} transform={`translate(0,${y(tick)})`}>
              <line x1={MARGIN.left} x2={width - MARGIN.right} />
              <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
                {tick === 0 ? 0 : format(tick)}
              </text>
            </g>
          ))}
        {labels.map(
          (label, index) =>
            (labels.length - 1 - index) % stride === 0 && (
              <text key={index} x={middle(x, index)} y={HEIGHT - 6} textAnchor="middle">
                {label}
              </text>
            ),
        )}
        <Marks series={series} x={x} y={y} />
        {indexes.map((index) => (
          <rect
            key={index}
            className="band"
            x={x(index)}
            width={x.bandwidth()}
            height={HEIGHT - MARGIN.bottom}
            onPointerEnter={() => setPointed(index)}
          />
        ))}
      </svg>
      <p className="key">
        {series.map(({ name, hue, values }) => (
          <span key={name} className={`swatch ${hue}`}>
            {name} {pointed !== undefined && <strong>{shown(values[pointed])}</strong>}
          </span>
        ))}
        {pointed !== undefined && <span>{labels[pointed]}</span>}
      </p>
      <div className="unseen">
        <Table columns={[title, ...series.map(({ name }) => name)]}>
          {labels.map((label, index) => (
            <tr key={index}>
              <th scope="row">{label}</th>
              {series.map(({ name, values }) => (
                <td key={name}>{shown(values[index])}</td>
              ))}
            </tr>
          ))}
        </Table>
      </div>
    </div>
  );
}
