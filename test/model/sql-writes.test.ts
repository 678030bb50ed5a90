import { expect, test } from '@jest/globals';
import { effectsOn, writesIn } from '../../src/model/facts/sql-writes.js';

const effects = (sql) => [...effectsOn(writesIn(sql), 'shop.mart.orders')].sort().join(' ');

test.each([
  ['insert into orders select * from raw', 'ADDS'],
  ['INSERT INTO "shop"."mart"."Orders" (id) VALUES (1)', 'ADDS'],
  ['copy mart.orders from stdin', 'ADDS'],
  ['merge into `shop.mart.orders` t using raw s on t.id = s.id when matched then update set x = 1', 'PART'],
  ['update mart.orders set x = 1', 'PART'],
  ['insert overwrite table mart.orders partition (dt) select * from raw', 'PART'],
  ['insert into mart.orders replace where dt = 1 select * from raw', 'ADDS PART'],
  ['create table if not exists mart.orders (id int)', 'PART'],
  ['delete from mart.orders where dt = 1; insert into mart.orders select 1', 'ADDS'],
  ['insert overwrite table mart.orders select * from raw', 'CLEARS'],
  ['insert overwrite into mart.orders select * from raw', 'CLEARS'],
  ['\n-- nightly\nBEGIN;\r\nTRUNCATE mart.orders;', 'CLEARS'],
  ['TRUNCATE TABLE [mart].[orders]\nINSERT INTO [mart].[orders] SELECT 1', 'ADDS CLEARS'],
  ['delete from mart.orders; insert into mart.orders select 1', 'ADDS CLEARS'],
  ['delete from mart.orders where true', 'CLEARS'],
  ['drop table if exists mart.orders; create table if not exists mart.orders (id int)', 'CLEARS PART'],
  ['create or replace transient table mart.orders as select if(a, 1, 2) from raw', 'CLEARS'],
  ['create or replace table mart.orders as select * from mart.orders', 'CLEARS READS'],
  ['truncate table mart.orders partition (dt = 1)', ''],
  ['truncate staging.orders; truncate mart.orders_old', ''],
  ['create temp table orders as select 1', ''],
  ["-- truncate mart.orders;\nselect '; truncate mart.orders;' /* ; drop table mart.orders */", ''],
  ['if full_load then select 1; truncate table mart.orders; end if', ''],
])('%s', (sql, expected) => {
  expect(effects(sql)).toBe(expected);
});
