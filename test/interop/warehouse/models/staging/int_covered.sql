{{ config(materialized='ephemeral') }}
with active as (select * from {{ ref('int_policies') }})
select patient_id, company, upper(policy) as cover from active
