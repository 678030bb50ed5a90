// Neo4j's release, the store's format, and whether nodes already stand under the labels that Headwater uses.
CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel'
OPTIONAL MATCH (head:Head {id: 1})
RETURN versions[0] AS release, head.format AS format,
  head.settled IS NULL AND EXISTS {
    MATCH (node:Head|Fact|Content|Changes|Warning|Record|Run|Asset|Dataset|Column|Job|Drift|Baseline|Keyring|Webhook|Delivery)
    // Another server may have made the head just now.
    WHERE NOT (node:Head AND node.settled IS NOT NULL)
  } AS foreign
