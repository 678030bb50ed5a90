// A page of the messages that were set aside, newest first.
MATCH (message:SetAside) WHERE message.order < $before AND ($topic IS NULL OR message.topic = $topic)
RETURN message.order AS order, message.topic AS topic, message.partition AS partition, message.offset AS offset,
  message.setAsideAt AS setAsideAt, message.reason AS reason, message.bytes AS bytes, message.text AS text
ORDER BY order DESC LIMIT toInteger($limit)
