#include "tui/export/otlp/collector.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <jansson.h>
#include <sodium.h>

#include "core/base/clock.h"
#include "tui/cli/command.h"

enum {
    TIMEOUT_SECONDS = 30,
    MS_PER_SECOND = 1000,
};

enum status {
    STATUS_OK = 200,
    STATUS_REDIRECT = 300,
    STATUS_TOO_MANY_REQUESTS = 429,
    STATUS_BAD_GATEWAY = 502,
    STATUS_UNAVAILABLE = 503,
    STATUS_GATEWAY_TIMEOUT = 504,
};

static struct bytes trimmed(const char *start, const char *end)
{
    while (start < end && isblank((unsigned char)*start))
        start++;
    while (start < end && isblank((unsigned char)end[-1]))
        end--;
    return (struct bytes){start, (size_t)(end - start)};
}

static bool add_name(struct buf *line, struct bytes name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (!isalnum((unsigned char)name.data[i]) && !strchr("!#$%&'*+-.^_`|~", name.data[i]))
            return false;
    }
    buf_add(line, name.data, name.size);
    return name.size > 0;
}

/* Values are percent-encoded. A control character could start another header. */
static bool add_value(struct buf *line, struct bytes value)
{
    for (size_t i = 0; i < value.size; i++) {
        unsigned char byte = (unsigned char)value.data[i];

        if (byte == '%') {
            if (value.size - i < 3 ||
                sodium_hex2bin(&byte, 1, value.data + i + 1, 2, NULL, NULL, NULL) != 0)
                return false;
            i += 2;
        }
        if (iscntrl(byte))
            return false;
        buf_add_char(line, (char)byte);
    }
    return true;
}

static bool add_header(struct http *http, struct bytes pair, struct error *err)
{
    const char *equals = memchr(pair.data, '=', pair.size);
    struct buf line = {0};
    bool ok = equals && add_name(&line, trimmed(pair.data, equals));

    buf_add_text(&line, ": ");
    if (!ok || !add_value(&line, trimmed(equals + 1, pair.data + pair.size)))
        ok = fail(
            err, "it must be NAME=VALUE,... with percent-encoded values and no control characters");
    else if (line.failed || !http_add_header(http, line.data, ""))
        ok = fail_memory(err);
    buf_free(&line);
    return ok;
}

static bool add_headers(struct http *http, struct error *err)
{
    const char *variable = "OTEL_EXPORTER_OTLP_TRACES_HEADERS";
    const char *list = getenv(variable);

    if (!list || !*list)
        list = getenv(variable = "OTEL_EXPORTER_OTLP_HEADERS");
    while (list && *list) {
        const char *end = strchrnul(list, ',');
        struct bytes pair = trimmed(list, end);

        if (pair.size > 0 && !add_header(http, pair, err))
            return fail_within(err, "%s", variable);
        list = *end ? end + 1 : end;
    }
    return true;
}

bool collector_open(struct collector *collector, const char *url, struct error *err)
{
    const char *host = strstr(url, "//") + 2;
    const char *path = host + strcspn(host, "/?#");
    size_t path_size = strcspn(path, "?#");
    struct buf whole = {0};

    if (path_size > 1)
        buf_add_text(&whole, url);
    else
        buf_printf(&whole, "%.*s/v1/traces%s", (int)(path - url), url, path + path_size);

    /* A TLS library may write to a connection that the server has closed. */
    (void)signal(SIGPIPE, SIG_IGN);

    bool ok = (!whole.failed || fail_memory(err)) &&
              (collector->http = http_open(whole.data, TIMEOUT_SECONDS, err)) &&
              add_headers(collector->http, err);
    buf_free(&whole);
    return ok;
}

static bool is_retryable(const struct http_reply *reply)
{
    long status = reply->status;

    if (reply->outcome != HTTP_ANSWERED)
        return reply->outcome == HTTP_INTERRUPTED;
    return status == STATUS_TOO_MANY_REQUESTS || status == STATUS_BAD_GATEWAY ||
           status == STATUS_UNAVAILABLE || status == STATUS_GATEWAY_TIMEOUT;
}

/* A 64-bit integer may come as a number or as a string. */
static int64_t count_of(const json_t *count)
{
    return json_is_string(count) ? strtoll(json_string_value(count), NULL, 10)
                                 : json_integer_value(count);
}

static void count_spans(struct collector *collector, const json_t *response, int64_t spans)
{
    const json_t *partial = json_object_get(response, "partialSuccess");
    const char *message = json_string_value(json_object_get(partial, "errorMessage"));
    int64_t rejected = count_of(json_object_get(partial, "rejectedSpans"));

    rejected = MIN(MAX(rejected, 0), spans);
    collector->rejected += rejected;
    collector->accepted += spans - rejected;
    if (message && *message)
        report_note("the collector says: %.500s", message);
}

/* Something else that answers 200, such as a login page, has not taken the spans. */
static bool read_reply(struct collector *collector, const struct http_reply *reply, int64_t spans,
                       struct error *err)
{
    if (reply->outcome != HTTP_ANSWERED)
        return fail(err, "%s", reply->trouble.text);

    json_t *response = json_loadb(reply->body.data, reply->body.size, 0, NULL);
    const char *message = json_string_value(json_object_get(response, "message"));
    bool ok = true;

    if (reply->status < STATUS_OK || reply->status >= STATUS_REDIRECT)
        ok = fail(err, "the collector answered HTTP %ld%s%.500s", reply->status,
                  reply->body.size > 0 ? ": " : "", message ? message : reply->body.data);
    else if (reply->body.size > 0 && !json_is_object(response))
        ok = fail(err, "the answer is not OTLP's JSON: is this a collector's HTTP endpoint?");
    else
        count_spans(collector, response, spans);
    json_decref(response);
    return ok;
}

bool collector_send(struct collector *collector, struct bytes request, int64_t spans,
                    struct error *err)
{
    for (int64_t tries = 1;; tries++) {
        struct http_reply reply;

        http_post(collector->http, request, &reply);
        if (read_reply(collector, &reply, spans, err))
            return true;
        if (!is_retryable(&reply) || tries > collector->retries)
            return false;
        if (reply.wait_ms > HTTP_LONGEST_ASKED_WAIT_MS)
            return fail_within(err, "asked to wait %" PRId64 " s", reply.wait_ms / MS_PER_SECOND);

        int64_t wait_ms = reply.wait_ms > 0 ? reply.wait_ms : http_back_off_ms(tries);

        report_note("%s; trying again in %.1f s", err->text, (double)wait_ms / MS_PER_SECOND);
        (void)nanosleep(
            &(struct timespec){wait_ms / MS_PER_SECOND, wait_ms % MS_PER_SECOND * NS_PER_MS}, NULL);
    }
}
