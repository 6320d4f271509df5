#include "importers/traffic/request.h"

#include "core/base/strings.h"
#include "importers/steps/chat.h"

enum model_api request_api(const char *path)
{
    static const struct {
        const char *ending;
        enum model_api api;
    } endpoints[] = {
        {"/chat/completions", API_CHAT_COMPLETIONS},
        {"/responses", API_RESPONSES},
        {"/messages", API_MESSAGES},
        {":rawPredict", API_MESSAGES},
        {":streamRawPredict", API_MESSAGES},
        {":generateContent", API_GEMINI},
        {":streamGenerateContent", API_GEMINI},
    };

    for (size_t i = 0; i < COUNT_OF(endpoints); i++) {
        if (ends_with(path, endpoints[i].ending))
            return endpoints[i].api;
    }
    return API_NONE;
}

static struct buf *next_item(struct buf *list)
{
    if (list->size > 0)
        buf_add_char(list, ',');
    return list;
}

static void add_value(struct buf *out, const struct node *value)
{
    if (value)
        buf_add(out, value->text, value->size);
    else
        buf_add_text(out, "null");
}

/* For results that may name their tool and not their call. */
static void add_named_result(struct request_news *news, const struct node *id,
                             const struct node *name, const struct node *content, bool failed)
{
    struct buf *out = next_item(&news->results);

    buf_printf(out, "{\"type\":\"tool_result\",\"is_error\":%s,\"tool_use_id\":",
               failed ? "true" : "false");
    if (id || !node_has_type(name, NODE_STRING)) {
        add_value(out, id);
    } else {
        buf_add_text(out, "\"" MADE_UP_ID);
        buf_add(out, name->text + 1, name->size - 1);
    }
    buf_add_text(out, ",\"content\":");
    add_value(out, content);
    buf_add_char(out, '}');
}

static void add_gemini_result(struct request_news *news, const struct node *answer)
{
    const struct node *response = node_get(answer, "response");
    const struct node *text = node_first_of(response, NAMES("output", "error"));

    add_named_result(news, node_get(answer, "id"), node_get(answer, "name"), text ? text : response,
                     node_get(response, "error") != NULL);
}

static void read_part(struct request_news *news, const struct node *part)
{
    const struct node *answer = node_first_of(part, NAMES("functionResponse", "function_response"));

    if (answer)
        add_gemini_result(news, answer);
    else if (chat_is_result(part))
        add_value(next_item(&news->results), part);
    else if (node_first_of(part, NAMES("inlineData", "inline_data")))
        buf_add_text(next_item(&news->prompt), "\"[media]\"");
    else
        add_value(next_item(&news->prompt), part);
}

static void read_message(struct request_news *news, const struct node *message)
{
    const struct node *role = node_get(message, "role");
    const struct node *content = node_first_of(message, NAMES("content", "parts"));
    bool is_gemini = node_get(message, "parts") != NULL;

    if (chat_is_result(message) || (node_is(role, "tool") && !is_gemini)) {
        add_value(next_item(&news->results), message);
    } else if (node_is(role, "function") && !is_gemini) {
        add_named_result(news, NULL, node_get(message, "name"), content, false);
    } else if (content && (is_gemini || node_is(role, "user"))) {
        if (!node_has_type(content, NODE_ARRAY))
            read_part(news, content);
        FOR_EACH_NODE(part, node_as(content, NODE_ARRAY)) {
            read_part(news, part);
        }
    }
}

/* A request may end with the start of the model's answer, which does not count as its last. */
static const struct node *first_news(const struct node *messages)
{
    const struct node *first = node_first(messages);
    bool after_model = false;

    FOR_EACH_NODE(message, messages) {
        bool from_model = chat_is_from_model(message);

        if (after_model && !from_model)
            first = message;
        after_model = from_model;
    }
    return first;
}

bool request_read(enum model_api api, const struct node *body, struct request_news *news)
{
    const struct node *messages =
        node_first_of(body, api == API_GEMINI      ? NAMES("contents", "request.contents")
                            : api == API_RESPONSES ? NAMES("input")
                                                   : NAMES("messages"));

    if (api == API_RESPONSES && node_has_type(messages, NODE_STRING)) {
        read_part(news, messages);
    } else if (api == API_GEMINI && node_has_type(messages, NODE_OBJECT)) {
        read_message(news, messages);
    } else if (node_has_type(messages, NODE_ARRAY)) {
        for (const struct node *message = first_news(messages);
             message && !chat_is_from_model(message); message = node_next(message))
            read_message(news, message);
    } else {
        return api == API_RESPONSES && node_first_of(body, NAMES("model", "prompt"));
    }
    return true;
}
