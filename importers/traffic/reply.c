#include "importers/traffic/reply.h"

#include <string.h>

#include "core/base/strings.h"
#include "importers/traffic/blocks.h"

#define DATA_FIELD "data:"

/* Gemini streams a JSON array, unless it is asked for events. */
static bool take_json(struct reply *reply, struct bytes text)
{
    enum scan_status status = scan_value(text, &reply->nodes).status;

    reply->is_too_large |= status == SCAN_TOO_LARGE || status == SCAN_NO_MEMORY;
    if (status != SCAN_WHOLE)
        return false;
    if (node_has_type(reply->nodes.items, NODE_OBJECT))
        blocks_take(reply, reply->nodes.items);
    FOR_EACH_NODE(item, node_as(reply->nodes.items, NODE_ARRAY)) {
        blocks_take(reply, item);
    }
    return true;
}

static void end_event(struct reply *reply)
{
    const char *data = buf_text(&reply->event);

    reply->is_too_large |= reply->event.failed;
    if (starts_with(data + strspn(data, " "), "[DONE]"))
        reply->is_finished = true;
    else if (*data)
        take_json(reply, buf_bytes(&reply->event));
    buf_clear(&reply->event);
}

/* Only `data` fields matter: every API repeats an event's name inside it. */
static void take_line(struct reply *reply, struct bytes line)
{
    size_t name_size = strlen(DATA_FIELD);

    if (line.size == 0 || (line.size == 1 && line.data[0] == '\r')) {
        end_event(reply);
    } else if (bytes_start_with(line, DATA_FIELD)) {
        buf_add(&reply->event, line.data + name_size, line.size - name_size);
        buf_add_char(&reply->event, '\n');
    }
}

static void take_lines(struct reply *reply, struct bytes body)
{
    const char *end;

    while (!reply->is_finished &&
           (end = memchr(body.data + reply->searched, '\n', body.size - reply->searched))) {
        const char *start = body.data + reply->read;

        take_line(reply, (struct bytes){start, (size_t)(end - start)});
        reply->read = reply->searched = (size_t)(end + 1 - body.data);
    }
    reply->searched = body.size;
}

void reply_read(struct reply *reply, struct bytes body, bool is_end)
{
    /* Servers send white space to keep a connection open. */
    if (reply->searched == reply->read && reply->event.size == 0 && !reply->is_recognised)
        reply->searched = reply->read +=
            scan_space((struct bytes){body.data + reply->read, body.size - reply->read});
    if (reply->read < body.size && !reply->is_recognised &&
        (body.data[reply->read] == '{' || body.data[reply->read] == '[')) {
        if (is_end && take_json(reply, body))
            reply->is_finished = true;
        return;
    }
    take_lines(reply, body);
    if (is_end && !reply->is_finished) {
        take_line(reply, (struct bytes){body.data + reply->read, body.size - reply->read});
        end_event(reply);
    }
}

static void write_call(const struct block *block, struct buf *out)
{
    const char *name = buf_text(&block->name);
    bool has_id = block->id.size > 0;

    buf_printf(out, "{\"type\":\"%s\",\"id\":\"%s%s\",\"name\":\"%s\",\"input\":",
               block->kind == BLOCK_CALL ? "tool_use" : "server_tool_use", has_id ? "" : MADE_UP_ID,
               has_id ? buf_text(&block->id) : name, name);
    if (block->text.size > 0)
        buf_printf(out, "\"%s\"}", buf_text(&block->text));
    else
        buf_printf(out, "%s}", block->input.size > 0 ? buf_text(&block->input) : "{}");
}

static void write_block(const struct block *block, struct buf *out)
{
    const char *type = block->kind == BLOCK_TEXT ? "text" : "thinking";

    out->failed |=
        block->id.failed || block->name.failed || block->text.failed || block->input.failed;
    if (block->kind == BLOCK_VERBATIM)
        buf_add_text(out, buf_text(&block->text));
    else if (block->kind == BLOCK_CALL || block->kind == BLOCK_REMOTE_CALL)
        write_call(block, out);
    else
        buf_printf(out, "{\"type\":\"%s\",\"%s\":\"%s\"}", type, type, buf_text(&block->text));
}

void reply_write(const struct reply *reply, struct buf *out)
{
    buf_printf(out, "{\"role\":\"assistant\",\"model\":\"%s\",\"content\":[",
               buf_text(&reply->model));
    for (size_t i = 0; i < reply->blocks.count; i++) {
        buf_add_text(out, i > 0 ? "," : "");
        write_block(&reply->blocks.items[i], out);
    }
    buf_add_text(out, "]}");
}

void reply_free(struct reply *reply)
{
    for (size_t i = 0; i < reply->blocks.count; i++) {
        struct block *block = &reply->blocks.items[i];

        buf_free(&block->id);
        buf_free(&block->name);
        buf_free(&block->text);
        buf_free(&block->input);
    }
    ARRAY_FREE(&reply->blocks);
    ARRAY_FREE(&reply->nodes);
    buf_free(&reply->model);
    buf_free(&reply->event);
    *reply = (struct reply){0};
}
