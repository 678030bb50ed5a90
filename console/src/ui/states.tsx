// Loading, empty and failed: what stands in for content.
import { Component, type ReactNode } from 'react';
import type { Loadable, Pages } from '../api/queries';
import { Inbox, TriangleAlert } from './icons';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Inbox />
      <p>{children}</p>
    </div>
  );
}

export function Problem({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="problem" role="alert">
      <TriangleAlert />
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }): ReactNode {
  return (
    <Problem>
      <span className="grow">{error.message}</span>
      <button type="button" className="button small" onClick={() => retry()}>
        Try again
      </button>
    </Problem>
  );
}

/** An answer that could not be renewed stays, under the error. */
export function Loaded<Data>({
  from,
  children,
}: {
  from: Loadable<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  return (
    <>
      {from.error && <Failure error={from.error} retry={() => from.refetch()} />}
      {from.data === undefined ? !from.error && <Loading /> : children(from.data)}
    </>
  );
}

interface PagedProps<Item> {
  from: Pages<Item, unknown>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

export function Paged<Item>({ from, empty, children }: PagedProps<Item>): ReactNode {
  return (
    <>
      <Loaded from={from}>{(items) => (items.length > 0 ? children(items) : <Empty>{empty}</Empty>)}</Loaded>
      {from.hasMore && (
        <button type="button" className="more" onClick={() => from.isLoadingMore || from.loadMore()}>
          {from.isLoadingMore ? 'Loading…' : 'Show more'}
        </button>
      )}
    </>
  );
}

/** Keeps a fault in one view from blanking the whole console. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? (
      <Failure error={this.state.error} retry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}
