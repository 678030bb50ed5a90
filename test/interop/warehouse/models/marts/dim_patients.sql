{{ config(post_hook=["{{ index_on(['id'], unique=true) }}", "analyze {{ this }}", "{{ remember('email') }}"]) }}
select id, full_name, email, city from {{ ref('stg_patients') }}
