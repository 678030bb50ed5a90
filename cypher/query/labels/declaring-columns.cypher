// The columns that have ever had a declaration of their own, and not only their dataset's.
MATCH (column:Declaring:Column) USING SCAN column:Declaring WHERE NOT column.detail CONTAINS '"declarations":[]'
RETURN id(column) AS id, column.detail AS detail
