/* OpenTelemetry traces in OTLP's JSON encoding, as collectors and Tempo export them. */
#include "core/base/strings.h"
#include "importers/otlp/spans.h"

#define RESOURCES "resourceSpans", "resource_spans", "batches"
#define SCOPES "scopeSpans", "scope_spans", "instrumentationLibrarySpans"

/* Tempo's and Jaeger's HTTP interfaces wrap an export in one more object. */
static const struct node *resources_of(const struct node *export)
{
    return node_as(
        node_first_of(export, NAMES(RESOURCES, "trace.resourceSpans", "result.resourceSpans")),
        NODE_ARRAY);
}

static bool is_export(const struct node *export)
{
    const struct node *resources = resources_of(export);

    return resources && (resources != node_get(export, "batches") ||
                         node_first_of(node_first(resources), NAMES("resource", SCOPES)));
}

static bool read_scope(void *context, const struct document *scope, struct error *err)
{
    return document_each(scope, node_get(scope->root, "spans"), traces_add_span, context, err);
}

static bool read_resource(void *context, const struct document *resource, struct error *err)
{
    return document_each(resource, node_first_of(resource->root, NAMES(SCOPES)), read_scope,
                         context, err);
}

/* A collector may write logs and metrics to the same file. */
static bool read_export(void *context, const struct document *export, struct error *err)
{
    const struct traces *traces = context;
    const struct node *resources = resources_of(export->root);

    if (!resources && !node_first_of(export->root, NAMES("resourceLogs", "resourceMetrics")))
        damage_note(traces->reading->damage, DAMAGE_UNKNOWN_TYPE, export->line,
                    "a record without spans");
    return document_each(export, resources, read_resource, context, err);
}

static bool read_traces(const struct reading *reading, struct error *err)
{
    static const char *const lists[] = {RESOURCES, SCOPES, "spans", NULL};
    static const struct document_shape shape = {.lists = lists};
    struct traces traces = {.reading = reading};
    bool ok = documents_read(reading, &shape, read_export, &traces, err);

    for (size_t i = 0; ok && i < traces.all.count; i++)
        ok = !traces.all.items[i]->is_of_agent || trace_send(&traces, traces.all.items[i], err);
    traces_free(&traces);
    return ok;
}

const struct format otel_genai_format = {
    .name = "otel-genai",
    .summary = "OpenTelemetry GenAI and OpenInference spans in OTLP JSON",
    .record_shows = is_export,
    .read = read_traces,
};
