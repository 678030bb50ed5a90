{{ config(materialized='incremental', unique_key='id') }}
select {% for column in ['id', 'email', 'city'] %}{{ column }}, {% endfor %}updated_at
from {{ ref('stg_patients') }}
{{ newer_than_this('updated_at') }}
