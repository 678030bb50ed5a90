// What the canvas shows. All of it is in the URL, and by name, since ids change with the time that is shown.
import type { DatasetName } from '../api/assets';
import { choiceOf, type Parameters, type Route } from '../shell/route';

/** A dataset's namespace and name in one text. */
export type Key = string;
export type Side = 'up' | 'down';

export const SIDES: Side[] = ['up', 'down'];
export const DEPTHS = { '1': '1', '2': '2', '3': '3', '5': '5' };
export const USUAL_DEPTH = '3';

export interface View {
  focus: Key;
  depth: number;
  asOf: string | undefined;
  /** Shows only its datasets and production's. */
  environment: string | undefined;
  selected: { table: Key; column: string } | undefined;
  isPathOnly: boolean;
  /** Without the sidebar and the dataset's heading. */
  isWide: boolean;
  /** The tables that show their columns, and those among them that show all, however many. */
  open: Key[];
  full: Key[];
  /** Each click on a count of hidden neighbours, in order. */
  expansions: { side: Side; table: Key }[];
}

export function keyOf({ namespace, name }: DatasetName): Key {
  return `${namespace.replaceAll('%', '%25').replaceAll(' ', '%20')} ${name}`;
}

export function nameOf(key: Key): DatasetName {
  const [namespace = '', ...rest] = key.split(' ');
  return { namespace: namespace.replaceAll('%20', ' ').replaceAll('%25', '%'), name: rest.join(' ') };
}

export function viewOf(route: Route, dataset: DatasetName): View {
  const focus = keyOf(dataset);
  const column = route.get('column');
  return {
    focus,
    depth: Number(choiceOf(route, 'depth', DEPTHS, USUAL_DEPTH)),
    asOf: route.get('at'),
    environment: route.get('environment') || undefined,
    selected: column === undefined ? undefined : { table: route.get('table') ?? focus, column },
    isPathOnly: route.get('only') === 'path',
    isWide: route.get('size') === 'wide',
    open: route.getAll('open'),
    full: route.getAll('full'),
    expansions: route.getAll('more').flatMap((text) => {
      const side = SIDES.find((one) => text.startsWith(`${one} `));
      return side ? { side, table: text.slice(side.length + 1) } : [];
    }),
  };
}

export function selecting({ focus }: View, selected: View['selected']): Parameters {
  return { table: selected?.table === focus ? undefined : selected?.table, column: selected?.column };
}

export function toggling({ open, full }: View, table: Key): Parameters {
  const others = (keys: Key[]): Key[] => keys.filter((key) => key !== table);
  return open.includes(table) ? { open: others(open), full: others(full) } : { open: [...open, table] };
}

export function expanding({ expansions }: View, side: Side, table: Key): Parameters {
  return { more: [...expansions, { side, table }].map((one) => `${one.side} ${one.table}`) };
}
