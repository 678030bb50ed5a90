select badge as holder, 'front' as door from {{ ref('int_badges') }}
