{{ config(materialized='table', schema='marts', group='tax') }}
select * from {{ ref('int_rates') }}
