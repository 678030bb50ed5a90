// The API keys, and the position of the fact that last changed them.
MATCH (keyring:Keyring {id: 1})
RETURN keyring.json AS json, keyring.position AS position
