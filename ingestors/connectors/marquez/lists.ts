import { z } from 'zod';
import { type MarquezApi, MarquezFault } from './api.js';

export interface PartialList<Item> {
  items: Item[];
  /** How many more Marquez has, but would not give. */
  missing: number;
}

export interface List<Item> {
  path: string;
  /** The member of the reply that holds the items. */
  member: string;
  item: z.ZodType<Item>;
  idOf: (item: Item) => string;
}

const PAGE = 100;
/** More rows than this that fail one after another mean that Marquez fails on all. */
const MOST_FAULTS = 50;

export async function readPage<Item>(
  api: MarquezApi,
  { path, member, item }: List<Item>,
  limit: number,
  offset: number,
): Promise<{ items: Item[]; total: number }> {
  const schema = z.object({ totalCount: z.number().default(0) }).and(z.object({ [member]: z.array(item) }));
  const reply = await api.find(path, schema, { limit, offset });
  return { items: reply?.[member] ?? [], total: reply?.totalCount ?? 0 };
}

/**
 * Reads a list once. A row that Marquez cannot read fails its whole page, so the page shrinks until that row stands
 * alone.
 */
async function readOnce<Item>(api: MarquezApi, list: List<Item>, found: Map<string, Item>): Promise<number> {
  let [offset, limit, total, faults, faultsInRow] = [0, PAGE, 0, 0, 0];
  for (;;) {
    try {
      const page = await readPage(api, list, limit, offset);
      for (const item of page.items) found.set(list.idOf(item), item);
      total = page.total;
      if (page.items.length < limit) return Math.max(total - found.size, faults);
      [offset, limit, faultsInRow] = [offset + limit, Math.min(limit * 2, PAGE), 0];
    } catch (error) {
      if (!(error instanceof MarquezFault) || faultsInRow === MOST_FAULTS) throw error;
      if (limit > 1) limit = Math.ceil(limit / 2);
      else [offset, faults, faultsInRow] = [offset + 1, faults + 1, faultsInRow + 1];
    }
  }
}

/** Jobs are listed newest first, so one that runs meanwhile jumps to a page that was read. Another pass finds it. */
export async function readAll<Item>(api: MarquezApi, list: List<Item>): Promise<PartialList<Item>> {
  const found = new Map<string, Item>();
  for (;;) {
    const before = found.size;
    const missing = await readOnce(api, list, found);
    if (missing === 0 || found.size === before) return { items: [...found.values()], missing };
  }
}
