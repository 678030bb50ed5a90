import { GraphQLError, GraphQLScalarType } from 'graphql';
import { formatTime, type Micros, parseTime } from '../../base/time.js';
import { describe } from '../../model/facts/input.js';

export const DateTime = new GraphQLScalarType<Micros, string>({
  name: 'DateTime',
  description: 'An instant in ISO 8601, to the microsecond. One with no zone is UTC.',
  serialize: (time) => formatTime(time as Micros),
  parseValue(text) {
    const time = typeof text === 'string' ? parseTime(text) : null;
    if (time !== null) return time;
    throw new GraphQLError(
      `A DateTime is ISO 8601 from 1900 to 2199, such as 2026-03-01T02:00:00Z, but this is ${describe(text)}.`,
    );
  },
});
