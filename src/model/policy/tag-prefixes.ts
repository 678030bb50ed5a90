// Tiers, terms, retention, purposes and domains are tags with a prefix, so they travel, filter and show in the feed as tags do.
export type TagPrefix = 'tier' | 'term' | 'retention' | 'purpose' | 'domain';

export const RESERVED = /^(?:tier|term|retention|purpose|domain):/;
/** These say where an asset belongs, and flow nowhere. */
export const NON_FLOWING = /^(?:domain|purpose):/;
