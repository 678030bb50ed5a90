{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', batch_size='year',
  begin=(modules.datetime.date.today() - modules.datetime.timedelta(days=2)).isoformat(), unique_key='id') }}
select id, seen_at, ward, left(notes, 200) as summary from {{ source('raw', 'visits') }}
