// A value that is worked out from an unknown one is unknown too. The same operation on the same inputs gives the
// same object, so that a condition which is tested twice goes the same way both times.
import { getOrAdd, unique } from '../../../../src/base/collections.js';
import { PLACEHOLDER, type Traits, textOf, Unknown, type Value } from './values.js';

export class Unknowns {
  private readonly byKey = new Map<string, Unknown>();
  private readonly byId: Unknown[] = [];

  named(key: string, traits: Traits = {}): Unknown {
    return getOrAdd(this.byKey, key, () => {
      this.byId.push(new Unknown(this.byId.length, traits));
      return this.byId.at(-1) as Unknown;
    });
  }

  /** The unknown values in a value, at any depth. */
  within(value: Value): Unknown[] {
    if (value instanceof Unknown) return [value];
    return [...textOf(value).matchAll(PLACEHOLDER)].flatMap(([, id]) => this.byId[Number(id)] ?? []);
  }

  /** The result of an operation that cannot be done here. With no unknown input, nothing is known of it. */
  from(operation: string, inputs: readonly Value[], guess?: Traits['guess']): Unknown {
    const traits = inputs.flatMap((input) => this.within(input)).map((unknown) => unknown.traits);
    const texts = inputs.map((input) => (input instanceof Unknown ? input.id : textOf(input)));
    const key = JSON.stringify([operation, texts]);
    return this.named(key, {
      isRunMetadata: traits.length > 0 && traits.every(({ isRunMetadata }) => isRunMetadata),
      queries: unique(traits.flatMap(({ queries = [] }) => queries)),
      guess,
    });
  }

  /**
   * Applies an operation. `work` runs only if each input is known or has a guess, and guesses give a guessed result.
   */
  apply(operation: string, inputs: readonly Value[], work: (inputs: readonly Value[]) => Value): Value {
    if (!inputs.some((input) => input instanceof Unknown)) return work(inputs);
    if (inputs.some((input) => input instanceof Unknown && !input.traits.guess)) return this.from(operation, inputs);
    const value = work(inputs.map(guessOf));
    return this.from(operation, inputs, value instanceof Unknown ? value.traits.guess : { value });
  }
}

export function guessOf(value: Value): Value {
  return value instanceof Unknown && value.traits.guess ? value.traits.guess.value : value;
}
