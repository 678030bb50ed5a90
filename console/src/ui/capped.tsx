import { type ReactNode, useState } from 'react';

const STEP = 50;

interface CappedProps<Item> {
  items: readonly Item[];
  atFirst: number;
  children: (shown: Item[]) => ReactNode;
}

/** For a list that the API gives whole, and that can be long. */
export function Capped<Item>({ items, atFirst, children }: CappedProps<Item>): ReactNode {
  const [count, setCount] = useState(atFirst);
  return (
    <>
      {children(items.slice(0, count))}
      {items.length > count && (
        <button type="button" className="more" onClick={() => setCount(count + STEP)}>
          Show more
        </button>
      )}
    </>
  );
}
