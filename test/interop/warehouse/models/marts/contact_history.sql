{{ config(materialized='incremental') }}
select id, updated_at, city,
  {% if is_incremental() %} phone {% else %} email {% endif %} as contact
from {{ ref('stg_patients') }}
{% if is_incremental() %} where updated_at > (select max(updated_at) from {{ this }}) {% endif %}
