{{ config(materialized='ephemeral') }}
select 'mark_badge ' || badge as badge from {{ source('raw', 'doctors') }}
