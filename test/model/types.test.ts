import { expect, test } from '@jest/globals';
import { isWidening, typesDiffer } from '../../src/model/schemas/types.js';

test.each([
  ['int4', 'INTEGER'],
  ['int(11)', 'int'],
  ['long', 'bigint'],
  ['string', 'text'],
  ['character varying(20)', 'VARCHAR (20)'],
  ['numeric(10)', 'decimal(10, 0)'],
  ['timestamp(3) with time zone', 'timestamptz(3)'],
])('%s and %s are one type', (a, b) => {
  expect(typesDiffer(a, b)).toBe(false);
});

test.each([
  ['int', 'bigint', true],
  ['bigint', 'int', false],
  ['int', 'decimal(12,2)', true],
  ['int', 'decimal(11,2)', false],
  ['decimal(10,2)', 'decimal(12,4)', true],
  ['decimal(10,2)', 'decimal(10,4)', false],
  ['varchar(5)', 'text', true],
  ['text', 'varchar(5)', false],
  ['char(2)', 'varchar(2)', true],
  ['float', 'double', true],
  ['bigint', 'double', false],
  ['timestamp', 'timestamptz', false],
])('%s to %s is a widening: %s', (before, after, expected) => {
  expect([typesDiffer(before, after), isWidening(before, after)]).toEqual([true, expected]);
});
