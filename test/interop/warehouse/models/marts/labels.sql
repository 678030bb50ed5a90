{{ config(sql_header="create or replace function pg_temp.label(a text, b text) returns text language sql as 'select a';") }}
select id, pg_temp.label(full_name, phone) as label, {{ function('phone_of') }}(id) as phone from {{ ref('stg_patients') }}
