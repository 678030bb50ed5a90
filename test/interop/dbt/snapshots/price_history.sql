{% snapshot price_history %}
{{ config(target_schema='history', unique_key='id', strategy='check', check_cols='all') }}
select id, price_cents from {{ source('app', 'catalogue') }}
{% endsnapshot %}
