// In place of `lock-head`, for a commit that checks later that the head has not moved.
MATCH (head:Head {id: 1})
