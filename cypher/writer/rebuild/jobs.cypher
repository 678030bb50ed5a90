// Every job, with its labels.
MATCH (job:Job)
RETURN job.detail AS detail, job.labels AS labels, [] AS columns
