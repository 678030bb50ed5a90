{{ config(materialized='ephemeral') }}
select c.id as customer_id, r.rate
from {{ source('raw', 'customers') }} as c
join {{ ref('vat_rates') }} as r on r.country = c.country
