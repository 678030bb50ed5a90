// What Marquez's lists say now: all that is in no event.
import { z } from 'zod';
import { count } from '../../../src/base/text.js';
import { EARLIEST, parseTime } from '../../../src/base/time.js';
import { type MarquezApi, route } from './api.js';
import { type PartialList, readAll } from './lists.js';

export const NAME = z.object({ namespace: z.string(), name: z.string() });
/** Marquez takes any time from an event, even the year 1. One that Headwater cannot hold ranks before all others. */
export const TIME = z.string().transform((text) => parseTime(text) ?? EARLIEST);
export const FACETS = z.record(z.string(), z.unknown()).nullish();

const TAGS = z.array(z.string()).nullish();
const DESCRIBED = z.object({ name: z.string(), description: z.string().nullish() });
const NAMESPACE = DESCRIBED.extend({ ownerName: z.string().nullish() });
const ASSET = DESCRIBED.extend({ namespace: z.string(), tags: TAGS });
const DATASET = ASSET.extend({ fields: z.array(z.object({ name: z.string(), tags: TAGS })).nullish() });
const JOB = ASSET.extend({
  simpleName: z.string(),
  createdAt: TIME,
  latestRun: z.object({ updatedAt: TIME }).nullish(),
});

export type MarquezJob = z.infer<typeof JOB>;

export interface Namespace extends z.infer<typeof NAMESPACE> {
  datasets: PartialList<z.infer<typeof DATASET>>;
  jobs: PartialList<MarquezJob>;
}

export interface Catalog {
  namespaces: Namespace[];
  tags: z.infer<typeof DESCRIBED>[];
}

export function routeOf(kind: 'dataset' | 'job', { namespace, name }: z.infer<typeof NAME>): string {
  return route('namespaces', namespace, `${kind}s`, name);
}

export async function readCatalog(api: MarquezApi, warn: (where: string, message: string) => void): Promise<Catalog> {
  async function list<Item extends { name: string }>(
    noun: string,
    item: z.ZodType<Item>,
    namespace?: string,
  ): Promise<PartialList<Item>> {
    const member = `${noun}s`;
    const path = namespace === undefined ? member : route('namespaces', namespace, member);
    const found = await readAll(api, { path, member, item, idOf: ({ name }) => name });
    if (found.missing > 0) {
      const unlisted = count(found.missing, noun);
      warn(
        namespace ?? api.url,
        `Marquez has ${unlisted} that it fails to list. Only what events say of those is moved.`,
      );
    }
    return found;
  }
  const namespaces: Namespace[] = [];
  for (const namespace of (await list('namespace', NAMESPACE)).items) {
    const { name } = namespace;
    namespaces.push({
      ...namespace,
      datasets: await list('dataset', DATASET, name),
      jobs: await list('job', JOB, name),
    });
  }
  return { namespaces, tags: (await list('tag', DESCRIBED)).items };
}
