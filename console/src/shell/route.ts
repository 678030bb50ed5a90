// A view's address is in the URL's fragment: it holds under any path prefix, and names never reach a proxy's log.
import { useEffect, useMemo, useSyncExternalStore } from 'react';

export type Parameters = Record<string, string | readonly string[] | undefined>;

export interface Route {
  path: string;
  get(name: string): string | undefined;
  getAll(name: string): string[];
  /** A link to this view with some parameters changed. One that is `undefined` is dropped. */
  with(changes: Parameters): string;
}

export function href(path: string, parameters: Parameters = {}, base = ''): string {
  const query = new URLSearchParams(base);
  for (const [name, values = []] of Object.entries(parameters)) {
    query.delete(name);
    for (const value of [values].flat()) query.append(name, value);
  }
  const readable = query.toString().replaceAll('%3A', ':').replaceAll('%2F', '/');
  return `#${path}${readable && `?${readable}`}`;
}

export function go(link: string, { replace = false } = {}): void {
  // Unlike an assignment to `location`, this tells listeners at once, so that a controlled input keeps its caret.
  history[replace ? 'replaceState' : 'pushState'](null, '', link);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

export function currentRoute(hash = location.hash): Route {
  const [, path = '/', base = ''] = /^#([^?]+)\??(.*)$/s.exec(hash) ?? [];
  const query = new URLSearchParams(base);
  return {
    path,
    get: (name) => query.get(name) ?? undefined,
    getAll: (name) => query.getAll(name),
    with: (changes) => href(path, changes, base),
  };
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => currentRoute(hash), [hash]);
}

/** The parameter's value if it is one of these, else the usual one. */
export function choiceOf<Choice extends string>(
  route: Route,
  name: string,
  choices: Readonly<Record<Choice, unknown>>,
  usual = Object.keys(choices)[0],
): Choice {
  const value = route.get(name);
  return (value !== undefined && Object.hasOwn(choices, value) ? value : usual) as Choice;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Headwater`;
  }, [title]);
}
