import io.openlineage.client.Clients;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineage.RunEvent.EventType;
import java.net.URI;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Usage: java Emit.java NAMESPACE. Sends what emit.py sends. The transport comes from the environment. */
public class Emit {
  static final OpenLineage ol = new OpenLineage(URI.create("urn:headwater:interop"));

  static ZonedDateTime now() {
    return ZonedDateTime.now(ZoneId.of("Asia/Kolkata"));
  }

  static OpenLineage.ColumnLineageDatasetFacetFieldsAdditional fromEmail(String namespace, boolean masking) {
    var how = ol.newInputFieldTransformations("DIRECT", "TRANSFORMATION", null, masking);
    var email = ol.newInputField(namespace, "customers", "email", List.of(how));
    return ol.newColumnLineageDatasetFacetFieldsAdditional(List.of(email), null, null);
  }

  public static void main(String[] args) throws Exception {
    var namespace = args[0];
    try (var client = Clients.newClient()) {
      var columns = Stream.of("email", "größe").map(name -> ol.newSchemaDatasetFacetFields(name, "text", null, null, null));
      var facets = ol.newDatasetFacetsBuilder()
          .schema(ol.newSchemaDatasetFacet(columns.toList()))
          .tags(ol.newTagsDatasetFacet(List.of(ol.newTagsDatasetFacetFields("pii", "true", null, "email"))))
          .build();
      client.emit(ol.newDatasetEvent(now(), ol.newStaticDataset(namespace, "customers", facets)));

      var run = ol.newRun(UUID.randomUUID(), null);
      var job = ol.newJob(namespace, "copy", null);
      var edges = ol.newColumnLineageDatasetFacetFieldsBuilder()
          .put("address", fromEmail(namespace, false))
          .put("hash", fromEmail(namespace, true))
          .build();
      var lineage = ol.newDatasetFacetsBuilder().columnLineage(ol.newColumnLineageDatasetFacet(edges, null)).build();
      var inputs = List.of(ol.newInputDataset(namespace, "customers", null, null));
      var outputs = List.of(ol.newOutputDataset(namespace, "contacts", lineage, null));
      client.emit(ol.newRunEvent(now(), EventType.START, run, job, inputs, null));
      client.emit(ol.newRunEvent(now(), EventType.COMPLETE, run, job, null, outputs));

      client.emit(ol.newJobEvent(
          now(),
          ol.newJob(namespace, "export", null),
          List.of(ol.newInputDataset(namespace, "contacts", null, null)),
          List.of(ol.newOutputDataset(namespace, "report", null, null))));
    }
  }
}
