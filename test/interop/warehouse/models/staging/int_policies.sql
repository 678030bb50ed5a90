{{ config(materialized='ephemeral') }}
select patient_id, company, 'mark_policy ' || policy_no as policy from {{ source('raw', 'insurers') }}
