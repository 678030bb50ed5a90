import { expect, test } from '@jest/globals';
import { buildSchema, parse } from 'graphql';
import { subscribe } from '../../../src/api/graphql/subscribe.js';
import { Reader } from '../../../src/query/reader/reader.js';

/** Gives what each subscriber hears of one change, and how often a resolver ran for them all. */
async function hear(...subscribers) {
  const schema = buildSchema(`type Query { none: Int } type Change { echo(text: String = "default"): String }
    type Subscription { changes(after: String): Change }`);
  const reader = new Reader({});
  let executions = 0;
  const echo = ({ text }) => {
    if (text === 'fail') throw new Error('Failed.');
    return text;
  };
  Object.assign(schema.getSubscriptionType().getFields().changes, {
    async *subscribe(_, __, { change }) {
      yield { change: { sequence: 1, ...change }, reader };
    },
    resolve: () => {
      executions += 1;
      return { echo };
    },
  });
  const heard = await Promise.all(
    subscribers.map(async ([query, variableValues, context]) => {
      const contextValue = { caller: { roles: ['READER'] }, ...context };
      return (await (await subscribe({ schema, document: parse(query), variableValues, contextValue })).next()).value;
    }),
  );
  return { heard, executions };
}

const ECHO = 'subscription ($after: String, $text: String) { changes(after: $after) { echo(text: $text) } }';

test('subscribers who differ only in their cursor share one execution', async () => {
  const { heard, executions } = await hear(...['1', '2', '3'].map((after) => [ECHO, { after, text: 'a' }]));
  expect(heard.map(({ data }) => data.changes.echo)).toEqual(['a', 'a', 'a']);
  expect(executions).toBe(1);
});

test('whatever shapes an answer keeps it apart', async () => {
  const skipping = 'subscription ($skip: Boolean!) { changes { echo other: echo @skip(if: $skip) } }';
  const inFragment = 'subscription ($text: String) { changes { ...all } } fragment all on Change { echo(text: $text) }';
  const { heard } = await hear(
    ...['a', 'b', null].map((text) => [ECHO, { text }]),
    [ECHO, {}],
    ...['c', 'd'].map((text) => [inFragment, { text }]),
    ...['e', 'f'].map((text) => [`subscription ($text: String = "${text}") { changes { echo(text: $text) } }`]),
    ...['g', 'h'].map((text) => [`subscription { changes { echo(text: "${text}") } }`]),
    ...[true, false].map((skip) => [skipping, { skip }]),
  );
  expect(heard.map(({ data }) => Object.values(data.changes).map(String).join())).toEqual(
    'a b null default c d e f g h default default,default'.split(' '),
  );
});

test.each([
  ['other roles', { caller: { roles: ['AUDITOR'] } }],
  ['another change', { change: { sequence: 2 } }],
  ['a change that ends its commit under one filter', { change: { endsCommit: true } }],
])('nothing is shared with %s', async (_, context) => {
  expect((await hear([ECHO, {}], [ECHO, {}, context])).executions).toBe(2);
});

test("an error points into each subscriber's own text", async () => {
  const { heard } = await hear(...[ECHO, `\n${ECHO}`].map((query) => [query, { text: 'fail' }]));
  expect(heard.map(({ errors }) => errors[0].locations[0].line)).toEqual([1, 2]);
});
