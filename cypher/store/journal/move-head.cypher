// Follows `guard`, and ends a commit by updating the head.
SET head += $head
