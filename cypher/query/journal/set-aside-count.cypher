// How many messages were set aside.
MATCH (message:SetAside) WHERE $topic IS NULL OR message.topic = $topic
RETURN count(message) AS count
