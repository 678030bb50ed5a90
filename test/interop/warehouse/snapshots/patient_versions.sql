{% snapshot patient_versions %}
{{ config(schema='history', unique_key='email || id', strategy='timestamp', updated_at='updated_at', hard_deletes='new_record') }}
select id, email, city, updated_at from {{ ref('stg_patients') }}
{% endsnapshot %}
