// The results of `dbt source freshness`, as a test of each source.
import { isDefined } from '../../../src/base/collections.js';
import { dig } from '../../../src/base/json.js';
import type { Freshness, Node } from './artifacts.js';
import type { Assertion, DefinedTest } from './assertions.js';

export function freshnessTest({ unique_id }: Node): DefinedTest {
  return { assertion: 'freshness', name: `freshness_${unique_id.split('.').slice(2).join('_')}` };
}

/** Whether a source may have a freshness check. If the manifest does not mention freshness at all, it may. */
export function mayCheckFreshness(source: Node): boolean {
  const given = [source.freshness, source.config?.freshness].filter((criteria) => criteria !== undefined);
  const counts = given.flatMap((criteria) => ['warn_after', 'error_after'].map((key) => dig(criteria, key, 'count')));
  return source.resource_type === 'source' && (given.length === 0 || counts.some(isDefined));
}

/** A check that could not run (`runtime error`) has not shown the source to be fresh, so it fails. */
export function freshnessAssertion(source: Node, { status, max_loaded_at }: Freshness['results'][number]): Assertion {
  return {
    ...freshnessTest(source),
    success: status === 'pass',
    severity: status === 'warn' ? 'warn' : 'error',
    actual: status === 'pass' ? undefined : max_loaded_at ? `last loaded at ${max_loaded_at}` : status,
  };
}
