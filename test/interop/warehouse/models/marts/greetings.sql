{{ config(
  pre_hook="create temporary table if not exists known as select id, full_name from {{ source('raw', 'patients') }}",
  post_hook=["select ops.mark_seen(who) from {{ this }}", "alter table {{ this }} rename column contact to address"]
) }}
-- depends_on: {{ ref('visit_notes') }}
select id, full_name as who, ops.email_of(id) as contact from known
