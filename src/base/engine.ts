import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

const FEW_CORES = 4;

/** Suits V8 to a server that shares its cores with Neo4j. These flags only steer heuristics, so a running process may set them. */
export function tuneEngine(): void {
  // While the caches fill, a full collection frees little. The heap's limit still holds.
  setFlagsFromString('--heap-growing-percent=200');
  // The collector's helpers would spin while they wait for a core.
  if (availableParallelism() <= FEW_CORES) setFlagsFromString('--no-parallel-scavenge');
}
