#include "importers/traffic/dialogue.h"

bool dialogue_start(struct dialogue *dialogue, struct sink *sink, struct error *err)
{
    const struct trajectory about = {.format = "traffic", .origin = "traffic"};

    dialogue->reading = (struct reading){.sink = sink, .damage = &dialogue->damage};
    chat_start(&dialogue->chat, &dialogue->reading);
    return builder_describe(&dialogue->chat.session.builder, &about, err);
}

/* Reads `text`, an array of messages. */
static bool add_messages(struct dialogue *dialogue, int64_t time_ns, struct error *err)
{
    struct chat *chat = &dialogue->chat;
    const struct chat_facts facts = {.time_ns = time_ns};

    if (dialogue->text.failed)
        return fail_memory(err);

    enum scan_status status = scan_value(buf_bytes(&dialogue->text), &dialogue->nodes).status;

    if (status == SCAN_NO_MEMORY)
        return fail_memory(err);
    if (status != SCAN_WHOLE) {
        damage_note(&dialogue->damage, DAMAGE_TOO_LARGE, 0, NULL);
        return true;
    }
    FOR_EACH_NODE(message, dialogue->nodes.items) {
        if (!chat_message(chat, message, &facts, err))
            return false;

        const char *model = session_text(&chat->session, message, "model");

        if (model && *model && !session_note_model(&chat->session, model, err))
            return false;
    }
    return builder_flush(&chat->session.builder, err);
}

bool dialogue_add_results(struct dialogue *dialogue, const struct buf *results, int64_t time_ns,
                          struct error *err)
{
    buf_clear(&dialogue->text);
    buf_printf(&dialogue->text, "[%s]", buf_text(results));
    return results->failed ? fail_memory(err) : add_messages(dialogue, time_ns, err);
}

/* The prompt waits for its reply, so that neither a retry nor another request comes between. */
bool dialogue_add_reply(struct dialogue *dialogue, const struct buf *prompt,
                        const struct reply *reply, int64_t time_ns, struct error *err)
{
    buf_clear(&dialogue->text);
    buf_printf(&dialogue->text, "[{\"role\":\"user\",\"content\":[%s]},", buf_text(prompt));
    reply_write(reply, &dialogue->text);
    buf_add_char(&dialogue->text, ']');
    return prompt->failed ? fail_memory(err) : add_messages(dialogue, time_ns, err);
}

void dialogue_free(struct dialogue *dialogue)
{
    chat_free(&dialogue->chat);
    buf_free(&dialogue->text);
    ARRAY_FREE(&dialogue->nodes);
}
