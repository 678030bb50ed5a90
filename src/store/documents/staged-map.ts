/** A bounded map, which may drop any entry. */
export interface EvictingMap<V> {
  get(key: string): V | undefined;
  set(key: string, value: V): unknown;
  delete(key: string): unknown;
  clear(): void;
}

/** One commit's additions to a shared map. They are staged here until `publish`, and values are never mutated. */
export class StagedMap<V> {
  private readonly staged = new Map<string, V>();

  /** It stages at most `most` values, so that a large commit does not hold all that it has read. */
  constructor(
    private readonly shared: EvictingMap<V>,
    private readonly most: number = Number.POSITIVE_INFINITY,
  ) {}

  get(key: string): V | undefined {
    return this.staged.get(key) ?? this.shared.get(key);
  }

  set(key: string, value: V): void {
    if (this.staged.size < this.most) this.staged.set(key, value);
    else this.forget(key);
  }

  /** This takes effect at once, since a missing entry does no harm after a rollback. */
  forget(key: string): void {
    this.staged.delete(key);
    this.shared.delete(key);
  }

  clear(): void {
    this.staged.clear();
    this.shared.clear();
  }

  publish(): void {
    for (const [key, value] of this.staged) this.shared.set(key, value);
  }
}
