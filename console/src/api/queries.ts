// Reads, through one cache.
import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from '@tanstack/react-query';
import { type PageFragment, ViewerDocument } from './generated';
import { hasCode, type Operation, request } from './request';

/** A repeated run puts nothing in the change feed, so what shows runs must ask again by itself. */
const POLL_MILLISECONDS = 30_000;

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (hasCode(error, 'UNAUTHENTICATED') && queryKey[0] !== String(ViewerDocument)) checkCredential();
    },
  }),
  defaultOptions: {
    queries: {
      staleTime: POLL_MILLISECONDS,
      // The feed says when to read again.
      refetchOnWindowFocus: false,
      // A server on this machine can be reached with no network.
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && hasCode(error, 'UNAVAILABLE'),
    },
    mutations: { networkMode: 'always' },
  },
});

/** Asks who is signed in. If nobody is any more, the sign-in page takes over. */
export function checkCredential(): void {
  void cache.invalidateQueries({ queryKey: [String(ViewerDocument)] }, { cancelRefetch: false });
}

/** Reads all that is on the screen again. */
export function refresh(): Promise<void> {
  return cache.invalidateQueries();
}

export function read<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
): Promise<Result> {
  return cache.fetchQuery({ queryKey: [String(operation), variables], queryFn: () => request(operation, variables) });
}

interface ReadOptions {
  enabled?: boolean;
  /** Show the last answer until the one for new variables has come. */
  keep?: boolean;
  poll?: boolean;
}

export function useRead<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  { enabled, keep, poll }: ReadOptions = {},
): UseQueryResult<Result> {
  return useQuery<Result>({
    queryKey: [String(operation), variables],
    queryFn: () => request(operation, variables),
    enabled,
    placeholderData: keep ? keepPreviousData : undefined,
    refetchInterval: poll && POLL_MILLISECONDS,
  });
}

export interface Connection<Item> {
  nodes: Item[];
  totalCount?: number | null;
  pageInfo: PageFragment;
}

export interface Loadable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

export interface Pages<Item, Page = Connection<Item>> extends Loadable<Item[]> {
  firstPage: Page | null | undefined;
  hasMore: boolean;
  isLoadingMore: boolean;
  loadMore(): void;
}

/** Reads a Relay connection, a page at a time. `key` must name all that `readPage` depends on. */
export function usePages<Page extends Connection<unknown>>(
  key: unknown[],
  readPage: (after: string | null) => Promise<Page | null | undefined>,
  { keep, poll }: ReadOptions = {},
): Pages<Page['nodes'][number], Page> {
  const query = useInfiniteQuery({
    queryKey: key,
    queryFn: async ({ pageParam }) => (await readPage(pageParam)) ?? null,
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : undefined),
    placeholderData: keep ? keepPreviousData : undefined,
    refetchInterval: poll && POLL_MILLISECONDS,
  });
  return {
    data: query.data?.pages.flatMap((page) => page?.nodes ?? []),
    error: query.error,
    refetch: query.refetch,
    firstPage: query.data?.pages[0],
    hasMore: query.hasNextPage,
    isLoadingMore: query.isFetchingNextPage,
    loadMore: () => void query.fetchNextPage(),
  };
}
