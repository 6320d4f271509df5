#include "tui/export/otlp/span.h"

#include <inttypes.h>

#include <sodium.h>

#include "core/text/utf8.h"
#include "tui/cli/output.h"

/* From opentelemetry/proto/trace/v1/trace.proto. */
enum {
    TRACE_ID_SIZE = 16,
    SPAN_ID_SIZE = 8,
    SPAN_KIND_INTERNAL = 1,
    STATUS_CODE_ERROR = 2,
};

enum {
    MOST_SUBJECT = 200,
};

/* Takes over `seed`. */
static json_t *id_from(json_t *seed, size_t size)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    char hex[2 * TRACE_ID_SIZE + 1];

    if (!seed)
        return NULL;
    (void)crypto_hash_sha256(hash, (const unsigned char *)json_string_value(seed),
                             json_string_length(seed));
    json_decref(seed);
    return json_string(sodium_bin2hex(hex, sizeof hex, hash, size));
}

static json_t *span_id(const char *trajectory, struct span_key key)
{
    static const char *const roles[] = {"agent", "reply", "tool", "event"};

    return id_from(json_sprintf("%s/%s/%" PRId64, trajectory, roles[key.role], key.number),
                   SPAN_ID_SIZE);
}

/* Protobuf's JSON writes 64-bit integers as strings. */
static json_t *json_of_int64(int64_t number)
{
    return json_sprintf("%" PRId64, number);
}

static json_t *name_of(struct span_frame frame)
{
    struct buf name = {0};

    buf_add_text(&name, frame.operation);
    if (frame.subject)
        buf_printf(&name, " %.*s", MOST_SUBJECT, frame.subject);

    json_t *text = name.failed ? NULL : json_of_bytes(buf_bytes(&name));
    buf_free(&name);
    return text;
}

struct outgoing_span span_start(struct span_frame frame)
{
    json_t *object = json_object();

    json_put(&object, "traceId", id_from(json_of_text(frame.trajectory), TRACE_ID_SIZE));
    json_put(&object, "spanId", span_id(frame.trajectory, frame.key));
    if (frame.key.role != ROLE_AGENT)
        json_put(&object, "parentSpanId", span_id(frame.trajectory, frame.parent));
    json_put(&object, "name", name_of(frame));
    json_put(&object, "kind", json_integer(SPAN_KIND_INTERNAL));
    json_put(&object, "startTimeUnixNano", json_of_int64(MAX(frame.start_ns, 0)));
    json_put(&object, "endTimeUnixNano", json_of_int64(MAX(MAX(frame.start_ns, frame.end_ns), 0)));
    return (struct outgoing_span){
        .object = object, .attributes = json_array(), .cut = json_array()};
}

struct cutting {
    size_t most; /* bytes of each text */
    bool happened;
};

static json_t *any_value(json_t *value, struct cutting *cut);

static json_t *key_value(const char *key, json_t *value, struct cutting *cut)
{
    return json_pack("{so so}", "key", json_of_text(key), "value", any_value(value, cut));
}

static json_t *container_value(json_t *container, struct cutting *cut)
{
    json_t *values = json_array();
    const char *key;
    json_t *value;

    for (size_t i = 0; i < json_array_size(container); i++)
        json_push(&values, any_value(json_array_get(container, i), cut));
    json_object_foreach(container, key, value) json_push(&values, key_value(key, value, cut));
    return json_pack("{s{so}}", json_is_array(container) ? "arrayValue" : "kvlistValue", "values",
                     values);
}

static json_t *string_value(json_t *string, struct cutting *cut)
{
    const char *text = json_string_value(string);
    size_t size = json_string_length(string);

    if (size > cut->most) {
        size = utf8_valid_length(text, cut->most);
        cut->happened = true;
    }
    return json_pack("{so}", "stringValue", json_stringn_nocheck(text, size));
}

/* Borrows `value`. Recursion is as deep as the program's own records are. */
static json_t *any_value(json_t *value, struct cutting *cut)
{
    if (json_is_string(value))
        return string_value(value, cut);
    if (json_is_integer(value))
        return json_pack("{so}", "intValue", json_of_int64(json_integer_value(value)));
    if (json_is_real(value))
        return json_pack("{sO}", "doubleValue", value);
    if (json_is_boolean(value))
        return json_pack("{sO}", "boolValue", value);
    if (json_is_null(value))
        return json_object();
    return value ? container_value(value, cut) : NULL;
}

void span_note_cut(struct outgoing_span *span, const char *name)
{
    json_push(&span->cut, json_of_text(name));
}

static void put(struct outgoing_span *span, const char *key, json_t *value, size_t most)
{
    if (json_is_null(value))
        return;

    struct cutting cut = {.most = most};
    json_t *pair = key_value(key, value, &cut);
    size_t size = json_dumpb(pair, NULL, 0, JSON_STYLE) + 1;

    json_decref(value);
    if (span->size + size > SPAN_MOST_SIZE) {
        span->dropped++;
        json_decref(pair);
        return;
    }
    span->size += size;
    json_push(&span->attributes, pair);
    if (cut.happened)
        span_note_cut(span, key);
}

void span_put(struct outgoing_span *span, const char *key, json_t *value)
{
    put(span, key, value, SPAN_MOST_TEXT);
}

void span_put_whole(struct outgoing_span *span, const char *key, json_t *value)
{
    put(span, key, value, SIZE_MAX);
}

void span_put_members(struct outgoing_span *span, const char *prefix, json_t *object)
{
    struct buf name = {0};
    const char *key;
    json_t *value;

    if (!object)
        span_put(span, prefix, NULL);
    json_object_foreach(object, key, value)
    {
        buf_clear(&name);
        buf_printf(&name, "%s.%s", prefix, key);
        if (name.failed)
            span_put(span, prefix, NULL);
        else if (json_is_object(value))
            span_put_members(span, name.data, json_incref(value));
        else if (!json_is_array(value) || json_array_size(value) > 0)
            span_put(span, name.data, json_incref(value));
    }
    buf_free(&name);
    json_decref(object);
}

void span_fail(struct outgoing_span *span, const char *type)
{
    json_put(&span->object, "status", json_pack("{si}", "code", STATUS_CODE_ERROR));
    span_put(span, "error.type", json_string(type));
}

json_t *span_finish(struct outgoing_span *span)
{
    struct cutting cut = {.most = SPAN_MOST_TEXT};

    if (!span->cut || json_array_size(span->cut) > 0)
        json_push(&span->attributes, key_value("sysalibi.cut", span->cut, &cut));
    json_decref(span->cut);
    json_put(&span->object, "attributes", span->attributes);
    if (span->dropped > 0)
        json_put(&span->object, "droppedAttributesCount", json_integer(span->dropped));
    return span->object;
}
