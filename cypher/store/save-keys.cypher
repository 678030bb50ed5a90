// Replaces the API keys. A rebuild leaves them alone.
MERGE (keyring:Keyring {id: 1})
SET keyring.json = $json, keyring.position = $position
