/* Lists of messages in OpenAI's or Anthropic's style, with or without a record around them. */
#include <stdio.h>

#include "core/base/strings.h"
#include "importers/chat/record.h"
#include "importers/read/scratch.h"
#include "importers/steps/chat.h"

/* How deep records may be wrapped in other records. */
#define WRAPPER_LIMIT 4

struct lists {
    struct conversations file;
    int depth;
    FILE *loose; /* messages that stand alone, one a line, gathered into a list */
    int64_t loose_line;
};

static bool is_whole_message(const struct node *node)
{
    return chat_is_message(node) &&
           node_first_of(node, NAMES("content", "tool_calls", "function_call", "call_id"));
}

/* Whether `matches` holds for a message of the record, or of the first record that it wraps. */
static bool any_message(const struct node *record, bool (*matches)(const struct node *message))
{
    const struct node *inner = node_first(record_runs(record));
    const struct node *reply = record_reply(record);

    FOR_EACH_NODE(message, node_as(record_messages(record), NODE_ARRAY)) {
        if (matches(message))
            return true;
    }
    return matches(record) || matches(reply) || matches(node_first(node_as(reply, NODE_ARRAY))) ||
           (node_has_type(inner, NODE_OBJECT) && any_message(inner, matches));
}

static bool has_anthropic_block(const struct node *message)
{
    FOR_EACH_NODE(block, node_as(node_get(message, "content"), NODE_ARRAY)) {
        if (node_is_one_of(node_get(block, "type"), NAMES("tool_use", "tool_result", "thinking",
                                                          "redacted_thinking", "server_tool_use")))
            return chat_is_message(message);
    }
    return false;
}

static bool is_openai_record(const struct node *record)
{
    return record_reply(record) || any_message(record, is_whole_message);
}

static bool is_anthropic_record(const struct node *record)
{
    return any_message(record, has_anthropic_block) ||
           (node_first_of(record, NAMES("system", "anthropic_version")) &&
            node_get(record, "max_tokens") && is_openai_record(record));
}

/* Each message stays on its line, so that damage is reported where the user will find it. */
static bool keep_loose(struct lists *lists, const struct document *message, struct error *err)
{
    struct buf text = {0};
    bool is_first = !lists->loose;

    if (is_first && !(lists->loose = scratch_open(err)))
        return false;
    buf_add_char(&text, is_first ? '[' : ',');
    for (; lists->loose_line + 1 < message->line; lists->loose_line++)
        buf_add_char(&text, '\n');
    node_append_json(&text, message->root);

    bool ok = text.failed ? fail_memory(err)
                          : fwrite(text.data, text.size, 1, lists->loose) == 1 ||
                                fail_errno(err, "cannot write a temporary file");

    buf_free(&text);
    return ok;
}

static bool read_record(void *context, const struct document *document, struct error *err)
{
    struct lists *lists = context;
    const struct node *record = document->root;
    struct conversation conversation = {
        .document = document,
        .messages = record_messages(record),
        .reply = record_reply(record),
    };

    if (conversation.messages || conversation.reply) {
        record_describe(&lists->file, record, &conversation);
        return conversation_send(&lists->file, &conversation, err);
    }
    if (lists->depth == 0 && chat_is_message(record))
        return keep_loose(lists, document, err);
    if (lists->depth == WRAPPER_LIMIT || !record_runs(record)) {
        damage_note(lists->file.reading->damage, DAMAGE_UNKNOWN_TYPE, document->line,
                    "a record without messages");
        return true;
    }
    lists->depth++;

    bool ok = document_each(document, record_runs(record), read_record, lists, err);

    lists->depth--;
    return ok;
}

static bool read_loose(struct lists *lists, struct error *err)
{
    struct damage noted_already = {0};
    struct reading again = *lists->file.reading;
    off_t size = fputc(']', lists->loose) == EOF ? -1 : ftello(lists->loose);

    if (size < 0 || fflush(lists->loose) != 0)
        return fail_errno(err, "cannot write a temporary file");
    again.damage = &noted_already;
    again.input = input_of_range(fileno(lists->loose), 0, (uint64_t)size, err);
    lists->depth++;

    bool ok = again.input && documents_read(&again, &record_shape, read_record, lists, err);

    input_close(again.input);
    return ok;
}

static bool read_lists(const struct reading *reading, const struct format *format,
                       struct error *err)
{
    struct lists lists = {.file = {.reading = reading, .format = format}};
    bool ok = documents_read(reading, &record_shape, read_record, &lists, err) &&
              (!lists.loose || read_loose(&lists, err));

    if (lists.loose)
        (void)fclose(lists.loose);
    conversations_free(&lists.file);
    return ok;
}

static bool read_openai(const struct reading *reading, struct error *err)
{
    return read_lists(reading, &openai_chat_format, err);
}

static bool read_anthropic(const struct reading *reading, struct error *err)
{
    return read_lists(reading, &anthropic_messages_format, err);
}

const struct format openai_chat_format = {
    .name = "openai-chat",
    .summary = "OpenAI messages, request logs and Responses items",
    .record_shows = is_openai_record,
    .read = read_openai,
};

const struct format anthropic_messages_format = {
    .name = "anthropic-messages",
    .summary = "Anthropic messages and request logs",
    .record_shows = is_anthropic_record,
    .read = read_anthropic,
};
