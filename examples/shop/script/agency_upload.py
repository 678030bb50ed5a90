"""Turns the audience export into the agency's upload format. Like most scripts, it reports tables and no column lineage."""

import csv
import json
from datetime import datetime, timezone
from pathlib import Path

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import schema_dataset
from openlineage.client.uuid import generate_new_uuid

SOURCE = Path("spark/exports/agency_audience").resolve()
TARGET = Path("outbox/agency_upload").resolve()
FIELDS = ["contact", "list"]

client = OpenLineageClient()
run = Run(runId=str(generate_new_uuid()))
schema = schema_dataset.SchemaDatasetFacet(fields=[schema_dataset.SchemaDatasetFacetFields(name, "string") for name in FIELDS])


def report(state):
    client.emit(
        RunEvent(
            eventType=state,
            eventTime=datetime.now(timezone.utc).isoformat(),
            run=run,
            job=Job(namespace="shop-scripts", name="agency_upload"),
            inputs=[InputDataset(namespace="file", name=str(SOURCE))],
            outputs=[OutputDataset(namespace="file", name=str(TARGET), facets={"schema": schema})],
        )
    )


report(RunState.START)
rows = [row for part in sorted(SOURCE.glob("*.csv")) for row in csv.DictReader(part.read_text().splitlines())]
TARGET.parent.mkdir(exist_ok=True)
TARGET.write_text(json.dumps([dict(zip(FIELDS, (row["send_to"], row["segment"]))) for row in rows]))
report(RunState.COMPLETE)
