// A page of the set-aside messages that may hold one of the texts. Any with a backslash may hold it escaped.
MATCH (message:SetAside) WHERE message.order > $after
  AND any(text IN $texts + ['\\'] WHERE toLower(message.reason + coalesce(message.text, '')) CONTAINS toLower(text))
RETURN message.key AS key, message.order AS order, message.reason AS reason, message.text AS text
ORDER BY order LIMIT toInteger($limit)
