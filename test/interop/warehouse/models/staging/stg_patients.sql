select id, full_name, lower(email) as email, phone, city, updated_at from {{ source('raw', 'patients') }}
