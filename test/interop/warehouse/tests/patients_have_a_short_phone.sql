{{ config(store_failures=true, severity='warn') }}
select id, phone as bad_phone from {{ ref('stg_patients') }} where length(phone) > 9
