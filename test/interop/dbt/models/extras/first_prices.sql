{{ config(schema='marts', alias='launch_prices') }}
select id, min(price_cents) as price_cents from {{ ref('price_history') }} group by id
