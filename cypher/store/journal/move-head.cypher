// Follows `guard`, and ends a commit.
SET head += $head
