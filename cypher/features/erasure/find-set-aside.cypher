// A page of the refused Kafka messages that may hold one of the texts to erase.
MATCH (message:SetAside) WHERE message.order > $after
WITH message ORDER BY message.order
WITH message, toLower(message.reason + coalesce(message.text, '')) AS lower
WITH message, lower, replace(replace(lower, '\\', ''), '+', ' ') AS bare
WHERE CASE WHEN lower CONTAINS '%' OR lower CONTAINS '\\' THEN lower =~ $encoded ELSE false END
  OR any(text IN $texts WHERE bare CONTAINS toLower(text))
RETURN message.key AS key, message.order AS order, message.reason AS reason, message.text AS text
LIMIT toInteger($limit)
