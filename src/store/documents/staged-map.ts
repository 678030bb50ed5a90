/** A bounded map, which may drop any entry. */
export interface EvictingMap<V> {
  get(key: string): V | undefined;
  set(key: string, value: V): unknown;
  delete(key: string): unknown;
  clear(): void;
}

/** One commit's view of values that are replaced, never changed in place. What it learns is shared once it is kept. */
export class StagedMap<V> {
  private readonly staged = new Map<string, V>();

  /** Past `most` values it learns no more, so that a large commit does not hold all that it has read. */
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

  /** It holds at once, since not knowing does no harm after a rollback. */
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
