name: headwater

services:
  headwater:
    build: .
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:-headwater}
      HEADWATER_ADMIN_KEY: ${HEADWATER_ADMIN_KEY:?set it to a secret of 24 or more characters}
      # For commands that are run in the container.
      HEADWATER_API_KEY: ${HEADWATER_ADMIN_KEY}
    volumes:
      - keys:/keys
    ports:
      - 127.0.0.1:${HEADWATER_PORT:-5000}:5000
    depends_on:
      neo4j:
        condition: service_healthy
    init: true
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 1m

  # No port is published: Headwater reaches it on this project's own network.
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:-headwater}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: ${HEADWATER_NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${HEADWATER_NEO4J_PAGECACHE:-1g}
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_relationship__grouping__threshold: 1
      NEO4J_db_index_fulltext_eventually__consistent__refresh__interval: 10s
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      timeout: 5s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 1m

volumes:
  graph:
  keys:
