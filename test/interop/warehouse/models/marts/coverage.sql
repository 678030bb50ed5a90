select p.id, c.company, c.cover, length(c.cover) as cover_length
from {{ ref('stg_patients') }} p join {{ ref('int_covered') }} c on c.patient_id = p.id
