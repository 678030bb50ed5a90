"""Usage: emit.py NAMESPACE. Sends what Emit.java sends. The transport comes from the environment."""

import sys
from datetime import datetime, timezone

from openlineage.client import OpenLineageClient
from openlineage.client import event_v2 as events
from openlineage.client.facet_v2 import column_lineage_dataset as lineage
from openlineage.client.facet_v2 import schema_dataset, tags_dataset
from openlineage.client.uuid import generate_new_uuid

namespace = sys.argv[1]
client = OpenLineageClient()


def now():
    return datetime.now(timezone.utc).isoformat()


def from_email(masking):
    how = lineage.Transformation(type="DIRECT", subtype="TRANSFORMATION", masking=masking)
    return lineage.Fields(inputFields=[lineage.InputField(namespace, "customers", "email", [how])])


columns = [schema_dataset.SchemaDatasetFacetFields(name, "text") for name in ("email", "größe")]
facets = {
    "schema": schema_dataset.SchemaDatasetFacet(columns),
    "tags": tags_dataset.TagsDatasetFacet([tags_dataset.TagsDatasetFacetFields("pii", "true", field="email")]),
}
customers = events.StaticDataset(namespace, "customers", facets=facets)
client.emit(events.DatasetEvent(eventTime=now(), dataset=customers))

run = events.Run(str(generate_new_uuid()))
job = events.Job(namespace, "copy")
edges = lineage.ColumnLineageDatasetFacet({"address": from_email(False), "hash": from_email(True)})
inputs = [events.InputDataset(namespace, "customers")]
outputs = [events.OutputDataset(namespace, "contacts", facets={"columnLineage": edges})]
client.emit(events.RunEvent(eventType=events.RunState.START, eventTime=now(), run=run, job=job, inputs=inputs))
client.emit(events.RunEvent(eventType=events.RunState.COMPLETE, eventTime=now(), run=run, job=job, outputs=outputs))

client.emit(
    events.JobEvent(
        eventTime=now(),
        job=events.Job(namespace, "export"),
        inputs=[events.InputDataset(namespace, "contacts")],
        outputs=[events.OutputDataset(namespace, "report")],
    )
)
