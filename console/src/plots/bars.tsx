import type { ReactNode } from 'react';
import { Capped } from '../ui/capped';
import { classes } from '../ui/format';
import { Empty } from '../ui/states';

export interface Bar {
  label: string;
  value: number;
  link: string;
  /** A class that sets `--hue`. */
  hue?: string;
}

interface BarsProps {
  bars: Bar[];
  format: (value: number) => string;
  empty: string;
}

/** A ranking, each line of which is a link. */
export function Bars({ bars, format, empty }: BarsProps): ReactNode {
  if (bars.length === 0) return <Empty>{empty}</Empty>;
  const most = bars.reduce((greatest, { value }) => Math.max(greatest, value), 1);
  return (
    <Capped items={bars} atFirst={7}>
      {(shown) => (
        <ul className="bars">
          {shown.map(({ label, value, link, hue }, index) => (
            <li key={index}>
              <a href={link} title={label} className={classes(hue)}>
                <span className="bar" style={{ width: `${(value / most) * 100}%` }} />
                <span className="clip grow">{label}</span>
                <span className="number">{format(value)}</span>
              </a>
            </li>
          ))}
        </ul>
      )}
    </Capped>
  );
}
