{{ config(
  pre_hook={"sql": "set statement_timeout = '5min'", "transaction": false},
  post_hook=[
    "update {{ this }} c set reach = p.phone from {{ source('raw', 'patients') }} p where p.id = c.id",
    "alter table {{ this }} add column salutation text",
    "update {{ this }} set salutation = 'Hello ' || name",
  ]
) }}
select id, full_name as name, null::text as reach, city from {{ ref('stg_patients') }}
