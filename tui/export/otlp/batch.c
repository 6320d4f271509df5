#include "tui/export/otlp/batch.h"

#include <stdlib.h>
#include <string.h>

#include "tui/cli/output.h"

/* Within the 4 MiB that gRPC allows by default, should a collector pass it on. */
#define MOST_REQUEST (2 * MIB)

static const char OPENING[] =
    "{\"resourceSpans\":[{\"resource\":{\"attributes\":["
    "{\"key\":\"service.name\",\"value\":{\"stringValue\":\"sysalibi\"}}]},"
    "\"scopeSpans\":[{\"scope\":{\"name\":\"sysalibi\"},\"spans\":[";
static const char CLOSING[] = "]}]}]}\n";

bool batch_flush(struct batch *batch, struct error *err)
{
    int64_t spans = batch->spans;

    if (spans == 0)
        return true;
    batch->spans = 0;
    buf_add_text(&batch->request, CLOSING);
    if (!batch->collector)
        return print_buf(&batch->request, err);

    bool ok = (!batch->request.failed || fail_memory(err)) &&
              collector_send(batch->collector, buf_bytes(&batch->request), spans, err);
    buf_clear(&batch->request);
    return ok;
}

bool batch_add(struct batch *batch, json_t *span, struct error *err)
{
    char *text = json_dumps(span, JSON_STYLE);

    json_decref(span);
    if (!text)
        return fail_memory(err);

    bool fits = batch->request.size + strlen(",") + strlen(text) + strlen(CLOSING) <= MOST_REQUEST;
    bool ok = fits || batch_flush(batch, err);

    buf_add_text(&batch->request, batch->spans++ > 0 ? "," : OPENING);
    buf_add_text(&batch->request, text);
    free(text);
    return ok;
}
