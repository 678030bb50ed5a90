// Tiers, terms, retention, purposes and domains are tags with a prefix, so they travel, filter and show in the feed as tags do.
export type TagPrefix = 'tier' | 'term' | 'retention' | 'purpose' | 'domain';

export const RESERVED = /^(?:tier|term|retention|purpose|domain):/;
/** These tags say where an asset belongs, so they do not travel. */
export const NON_FLOWING = /^(?:domain|purpose):/;
