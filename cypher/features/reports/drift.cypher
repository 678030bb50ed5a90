// The schema changes of each dataset in a week.
MATCH (drift:Drift) WHERE $from <= drift.order < $before
RETURN drift.dataset AS key, count(*) AS changes, count(CASE WHEN drift.breaking THEN 1 END) AS breaking
