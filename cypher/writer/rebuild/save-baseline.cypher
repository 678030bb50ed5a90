// Keeps the labels that assets had before a rebuild, to tell the feed what it changed.
CREATE (:Baseline {json: $json})
