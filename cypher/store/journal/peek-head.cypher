// Replaces `lock-head` in an optimistic commit, which checks later that the head has not moved.
MATCH (head:Head {id: 1})
