#include "importers/inspect/sample.h"

#include <string.h>

#include "core/base/strings.h"

struct window_queue {
    struct window *first;
    struct window *last;
};

void sample_free(struct sample *sample)
{
    buf_free(&sample->members);
    ARRAY_FREE(&sample->messages);
    map_free(&sample->attachments, NULL);
    map_free(&sample->windows, NULL);
    arena_free(&sample->arena);
}

void held_json_free(struct held_json *json)
{
    buf_free(&json->text);
    ARRAY_FREE(&json->nodes);
}

/* The attachment that a value inside a document stands for. Media are never shown, so have none. */
static struct bytes attachment_name(const struct node *node)
{
    static const char *const schemes[] = {"\"attachment://", "\"tc://"};
    static const char *const media[] = {"image", "audio", "video", "document", NULL};
    const struct node *before = node - 1;

    if (!node_has_type(node, NODE_STRING) || node->escaped || node_value(node))
        return (struct bytes){0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        size_t size = strlen(schemes[i]);

        if (node->size > size && memcmp(node->text, schemes[i], size) == 0 &&
            !(node_value(before) && node_is_one_of(before, media)))
            return (struct bytes){node->text + size, node->size - size - 1};
    }
    return (struct bytes){0};
}

/* Reads a value that will be kept, and marks the attachments that it needs. */
static bool read_kept(struct cursor *cursor, struct sample *sample, const struct node **value,
                      struct error *err)
{
    if (!cursor_read(cursor, value, err))
        return false;
    for (size_t i = 1; i < (*value)->span; i++) {
        struct bytes name = attachment_name(*value + i);

        if (name.data && !map_put(&sample->attachments, name.data, name.size))
            return fail_memory(err);
    }
    return true;
}

bool sample_take_message(struct cursor *cursor, const char *name, void *context, struct error *err)
{
    struct sample *sample = context;
    const struct node *message;

    (void)name;
    if (!read_kept(cursor, sample, &message, err))
        return false;

    const char *copy = arena_copy(&sample->arena, message->text, message->size);
    struct bytes *kept = copy ? ARRAY_PUSH(&sample->messages) : NULL;

    if (!kept)
        return fail_memory(err);
    *kept = (struct bytes){copy, message->size};
    return true;
}

static bool add_window(struct sample *sample, const char *id, const struct node *event)
{
    union map_value *entry = map_put(&sample->windows, id, strlen(id));
    struct window *window = arena_alloc(&sample->arena, 1, sizeof(*window));

    if (entry && !entry->pointer)
        entry->pointer = arena_alloc(&sample->arena, 1, sizeof(struct window_queue));
    if (!entry || !entry->pointer || !window)
        return false;

    struct window_queue *queue = entry->pointer;

    window->start_ns = node_time(node_get(event, "timestamp"));
    window->end_ns = node_time(node_get(event, "completed"));
    *(queue->last ? &queue->last->next : &queue->first) = window;
    queue->last = window;
    return true;
}

bool sample_take_event(struct cursor *cursor, const char *name, void *context, struct error *err)
{
    struct sample *sample = context;
    const struct node *event;

    (void)name;
    if (!cursor_read(cursor, &event, err))
        return false;
    if (!node_is(node_get(event, "event"), "tool"))
        return true;

    const char *id = node_text(&sample->arena, node_get(event, "id"));

    return (!sample->arena.failed && (!id || add_window(sample, id, event))) || fail_memory(err);
}

struct window sample_next_window(struct sample *sample, const char *call_id)
{
    union map_value *entry = call_id ? map_find(&sample->windows, call_id, strlen(call_id)) : NULL;
    struct window_queue *queue = entry ? entry->pointer : NULL;
    const struct window *window = queue ? queue->first : NULL;

    if (!window)
        return (struct window){0};
    queue->first = window->next;
    return *window;
}

bool sample_take_attachment(struct cursor *cursor, const char *name, void *context,
                            struct error *err)
{
    struct sample *sample = context;
    bool needs_known = sample->messages.count > 0;
    const struct node *text;

    if (needs_known && !map_find(&sample->attachments, name, strlen(name)))
        return cursor_skip(cursor, err);
    if (!cursor_read(cursor, &text, err))
        return false;
    if (!node_has_type(text, NODE_STRING))
        return true;

    union map_value *entry = map_put(&sample->attachments, name, strlen(name));

    if (entry)
        entry->pointer = arena_copy(&sample->arena, text->text, text->size);
    return (entry && entry->pointer) || fail_memory(err);
}

bool sample_take_member(struct cursor *cursor, const char *name, void *context, struct error *err)
{
    static const char *const kept[] = {"id",       "epoch",      "uuid",         "input", "scores",
                                       "metadata", "started_at", "message_refs", NULL};
    struct sample *sample = context;
    const struct node *value;

    if (text_equal(name, "messages"))
        return cursor_each_item(cursor, sample_take_message, sample, err);
    if (text_equal(name, "events"))
        return cursor_each_item(cursor, sample_take_event, sample, err);
    if (text_equal(name, "attachments") || text_equal(name, "content"))
        return cursor_each_member(cursor, sample_take_attachment, sample, err);
    if (text_equal(name, "transcript")) /* where old logs keep `events` and `content` */
        return cursor_each_member(cursor, sample_take_member, sample, err);
    if (!is_one_of(name, kept))
        return cursor_skip(cursor, err);
    if (!read_kept(cursor, sample, &value, err))
        return false;
    buf_printf(&sample->members, "%c\"%s\":", sample->members.size > 0 ? ',' : '{', name);
    buf_add(&sample->members, value->text, value->size);
    return !sample->members.failed || fail_memory(err);
}

static bool scan_kept(struct bytes json, struct nodes *nodes, struct error *err)
{
    struct scan scan = scan_value(json, nodes);

    return scan.status == SCAN_WHOLE || fail(err, "%s", scan_problem(scan.status));
}

bool sample_resolve(const struct sample *sample, struct bytes json, struct held_json *out,
                    struct damage *damage, struct error *err)
{
    const char *copied = json.data;

    buf_clear(&out->text);
    if (!scan_kept(json, &out->nodes, err))
        return false;
    for (size_t i = 1; i < out->nodes.count; i++) {
        const struct node *node = &out->nodes.items[i];
        struct bytes name = attachment_name(node);

        if (!name.data)
            continue;

        const union map_value *entry = map_find(&sample->attachments, name.data, name.size);

        if (!entry || !entry->pointer) {
            damage_note(damage, DAMAGE_MISSING_PART, 0, "an attachment");
            continue;
        }
        buf_add(&out->text, copied, (size_t)(node->text - copied));
        buf_add_text(&out->text, entry->pointer);
        copied = node->text + node->size;
        if (out->text.size > RECORD_LIMIT)
            return fail(err, "a message's attachments exceed %zu MiB", RECORD_LIMIT / MIB);
    }
    if (copied == json.data)
        return true;
    buf_add(&out->text, copied, (size_t)(json.data + json.size - copied));
    return out->text.failed ? fail_memory(err) : scan_kept(buf_bytes(&out->text), &out->nodes, err);
}
