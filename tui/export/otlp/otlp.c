/* `export --format otlp`: OTLP JSON, as a request a line or sent to a collector. */
#include <inttypes.h>

#include "core/base/strings.h"
#include "tui/export/forms.h"
#include "tui/export/otlp/trace.h"

enum {
    DEFAULT_RETRIES = 5,
    MOST_RETRIES = 100,
};

static bool check(const struct invocation *call, struct error *err)
{
    const char *url = flag_value(call, "endpoint");
    int64_t retries;

    if (!url)
        return !flag_given(call, "retries") || fail(err, "--retries needs --endpoint");
    if (flag_given(call, "output"))
        return fail(err, "choose one of --output and --endpoint");
    return http_check_url(url, err) && flag_number(call, "retries", 0, MOST_RETRIES, &retries, err);
}

static bool export_traces(struct collector *collector, struct casefile *cf,
                          const struct key_list *keys, struct error *err)
{
    struct batch batch = {.collector = collector};
    bool ok = true;

    for (size_t i = 0; ok && i < keys->count; i++)
        ok = batch_add_trajectory(&batch, cf, keys->items[i], err);
    ok = ok && batch_flush(&batch, err);
    buf_free(&batch.request);
    return ok;
}

static bool write_otlp(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                       struct error *err)
{
    const char *url = flag_value(call, "endpoint");
    struct collector collector = {.retries = DEFAULT_RETRIES};

    if (!url)
        return export_traces(NULL, cf, keys, err);

    bool ok = flag_number(call, "retries", 0, MOST_RETRIES, &collector.retries, err) &&
              collector_open(&collector, url, err) && export_traces(&collector, cf, keys, err);

    http_close(collector.http);
    if (ok || collector.accepted > 0)
        report_note("the collector accepted %" PRId64 " %s", collector.accepted,
                    PLURAL(collector.accepted, "span", "spans"));
    if (ok && collector.rejected > 0)
        return fail(err, "the collector rejected %" PRId64 " %s", collector.rejected,
                    PLURAL(collector.rejected, "span", "spans"));
    return ok;
}

const struct export_form otlp_form = {
    .name = "otlp",
    .flags = NAMES("endpoint", "retries"),
    .check = check,
    .write = write_otlp,
};
