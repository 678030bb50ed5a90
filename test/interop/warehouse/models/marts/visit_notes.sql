{{ config(post_hook="{{ archive_text_columns() }}") }}
select id, notes from {{ source('raw', 'visits') }}
