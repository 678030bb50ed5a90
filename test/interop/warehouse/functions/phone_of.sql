select phone from {{ source('raw', 'patients') }} where id = patient
