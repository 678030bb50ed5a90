import { getHeapStatistics } from 'node:v8';

/** The most that this process's heap may grow to. */
export const HEAP_BYTES = getHeapStatistics().heap_size_limit;
