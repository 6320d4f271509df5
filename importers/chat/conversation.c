#include "importers/chat/conversation.h"

#include <inttypes.h>
#include <string.h>

#include "importers/chat/lineage.h"
#include "importers/share.h"
#include "importers/steps/chat.h"

void conversations_free(struct conversations *file)
{
    map_free(&file->origins, NULL);
    arena_free(&file->arena);
}

bool conversations_read(const struct reading *reading, const struct format *format,
                        const struct document_shape *shape, document_visitor *visit,
                        struct error *err)
{
    struct conversations file = {.reading = reading, .format = format};
    bool ok = documents_read(reading, shape, visit, &file, err);

    conversations_free(&file);
    return ok;
}

const char *conversation_text(struct conversations *file, const struct node *object,
                              const char *path)
{
    const char *text = node_text(&file->arena, node_at(object, path));

    return text ? text : "";
}

static bool send_message(void *context, const struct document *message, struct error *err)
{
    struct chat *chat = context;
    struct chat_facts facts = {
        .line = message->line,
        .time_ns = node_time(node_get(message->root, "timestamp")),
    };

    if (node_has_type(message->root, NODE_OBJECT))
        return chat_message(chat, message->root, &facts, err);
    damage_note(chat->session.reading->damage, DAMAGE_MALFORMED, message->line,
                "a message that is no object");
    return true;
}

static bool send_piece(struct chat *chat, const struct document *document, const struct node *piece,
                       struct error *err)
{
    struct document message = *document;

    message.root = piece;
    if (node_has_type(piece, NODE_OBJECT))
        return send_message(chat, &message, err);
    if (!node_has_type(piece, NODE_STRING))
        return document_each(document, piece, send_message, chat, err);
    return builder_set_record(&chat->session.builder, &(struct record_facts){0}, err) &&
           session_prompt(&chat->session, piece, false, err);
}

static bool send_through(struct lineage *lineage, const struct reading *reading,
                         const struct conversation *conversation, struct error *err)
{
    struct damage noted_next_time = {0};
    struct reading through = *reading;
    struct sink *sink = through.sink = &lineage->sink;
    struct chat chat;

    if (!lineage->next)
        through.damage = &noted_next_time;
    chat_start(&chat, &through);
    chat.session.has_title = conversation->about.name != NULL;

    bool ok =
        builder_describe(&chat.session.builder, &conversation->about, err) &&
        send_piece(&chat, conversation->document, conversation->messages, err) &&
        send_piece(&chat, conversation->document, conversation->reply, err) &&
        (!conversation->score.monitor || sink->score(sink, NULL, &conversation->score, err)) &&
        builder_finish(&chat.session.builder, err);

    chat_free(&chat);
    return ok;
}

static bool is_used(const struct conversations *file, const char *origin)
{
    return map_find(&file->origins, origin, strlen(origin)) != NULL;
}

/*
 * A conversation that may grow is known by its first step or, if the case has another run under
 * that, by its first two, and so on. `*origin` is left NULL if every one of them is taken.
 */
static bool find_opening(struct conversations *file, const struct conversation *conversation,
                         const struct lineage *lineage, const char **origin, struct error *err)
{
    struct catalog *catalog = file->reading->catalog;
    struct trajectory about = conversation->about;
    struct step_keys keys = {lineage->keys.items->text, sizeof(struct lineage_key),
                             lineage->keys.count};

    for (size_t i = 0; i < keys.count && !*origin; i++) {
        bool taken;

        about.origin = arena_printf(&file->arena, "%s\nopens %s", conversation->about.origin,
                                    lineage->keys.items[i].text);
        if (!about.origin)
            return fail_memory(err);
        if (i == 0)
            share_set_kin(file->reading->share, about.origin);
        taken = conversation->kind != CONVERSATION_REQUEST && is_used(file, about.origin);
        if (!taken && !catalog->diverges(catalog, &about, keys, &taken, err))
            return false;
        *origin = taken ? NULL : about.origin;
    }
    return true;
}

/* Runs in one file that are alike to the end are told apart by their order. */
static bool identify(struct conversations *file, struct conversation *conversation,
                     const struct lineage *lineage, struct error *err)
{
    const char *origin = NULL;

    if (conversation->kind != CONVERSATION_FINISHED && file->reading->catalog &&
        !find_opening(file, conversation, lineage, &origin, err))
        return false;

    bool is_whole = !origin;

    if (is_whole)
        origin = arena_printf(&file->arena, "%s\nis %s", conversation->about.origin,
                              lineage_whole(lineage).text);

    union map_value *uses = origin ? map_put(&file->origins, origin, strlen(origin)) : NULL;

    if (uses && is_whole)
        origin = arena_printf(&file->arena, "%s\n%" PRId64, origin, ++uses->number);
    conversation->about.origin = origin;
    return (uses && !file->arena.failed) || fail_memory(err);
}

static const char *unless_empty(const char *text)
{
    return text && text[0] ? text : NULL;
}

bool conversation_send(struct conversations *file, const struct conversation *conversation,
                       struct error *err)
{
    struct conversation known = *conversation;
    struct lineage trial;
    struct lineage stored;

    known.about.format = file->format->name;
    known.about.origin = known.about.origin ? known.about.origin : "";
    known.about.name = unless_empty(known.about.name);
    known.about.group = unless_empty(known.about.group);
    known.about.model = unless_empty(known.about.model);
    lineage_start(&trial, NULL);
    lineage_start(&stored, file->reading->sink);

    bool ok =
        file->arena.failed ? fail_memory(err) : send_through(&trial, file->reading, &known, err);

    /* A prompt that has no reply yet is no run. */
    if (ok && (trial.keys.count > 0 || known.kind == CONVERSATION_FINISHED))
        ok = identify(file, &known, &trial, err) &&
             send_through(&stored, file->reading, &known, err);
    lineage_free(&trial);
    lineage_free(&stored);
    arena_free(&file->arena);
    return ok;
}
