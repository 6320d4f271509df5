/* Each API's replies and stream events, as blocks. */
#include "importers/traffic/blocks.h"

#include "core/base/strings.h"

#define BLOCKS_MAX 1024

static struct block *block_add(struct reply *reply, enum block_kind kind, int64_t index)
{
    struct block *block = reply->blocks.count < BLOCKS_MAX ? ARRAY_PUSH(&reply->blocks) : NULL;

    reply->is_too_large |= !block;
    reply->has_call |= kind == BLOCK_CALL;
    if (block)
        *block = (struct block){.kind = kind, .index = index};
    return block;
}

static struct block *block_find(const struct reply *reply, int64_t index)
{
    for (size_t i = reply->blocks.count; index != NO_INDEX && i-- > 0;) {
        if (reply->blocks.items[i].index == index)
            return &reply->blocks.items[i];
    }
    return NULL;
}

/* Empty for anything but a string. */
static struct bytes inside(const struct node *string)
{
    if (!string || string->type != NODE_STRING)
        return bytes_of("");
    return (struct bytes){string->text + 1, string->size - 2};
}

static void join(struct buf *out, const struct node *string)
{
    buf_add(out, inside(string).data, inside(string).size);
}

/* Some servers repeat a name in every event. */
static void set_once(struct buf *out, const struct node *string)
{
    if (out->size == 0)
        join(out, string);
}

static int64_t index_of(const struct node *object)
{
    int64_t index;

    return node_integer(node_get(object, "index"), &index) && index >= 0 ? index : NO_INDEX;
}

static void say(struct reply *reply, enum block_kind kind, const struct node *text)
{
    struct block *last = reply->blocks.count ? &reply->blocks.items[reply->blocks.count - 1] : NULL;

    if (inside(text).size == 0)
        return;
    if (!last || last->kind != kind)
        last = block_add(reply, kind, NO_INDEX);
    if (last)
        join(&last->text, text);
}

static void keep_verbatim(struct reply *reply, const struct node *value)
{
    struct block *block = value ? block_add(reply, BLOCK_VERBATIM, NO_INDEX) : NULL;

    if (block)
        node_append_json(&block->text, value);
}

static void keep_each(struct reply *reply, const struct node *list)
{
    FOR_EACH_NODE(item, node_as(list, NODE_ARRAY)) {
        keep_verbatim(reply, item);
    }
}

static void extend_call(struct block *block, const struct node *id, const struct node *name,
                        const struct node *arguments)
{
    if (!block)
        return;
    set_once(&block->id, id);
    set_once(&block->name, name);
    join(&block->text, arguments);
    if (node_has_type(arguments, NODE_OBJECT) && block->input.size == 0)
        node_append_json(&block->input, arguments);
}

/* Of several alternative replies, a harness acts on the first. */
static const struct node *first_alternative(const struct node *list)
{
    FOR_EACH_NODE(item, node_as(list, NODE_ARRAY)) {
        if (index_of(item) <= 0)
            return item;
    }
    return NULL;
}

static void take_chat_call(struct reply *reply, const struct node *id, const struct node *function,
                           int64_t index)
{
    struct block *block = block_find(reply, index);
    struct bytes stated = inside(id);

    /* Some servers give every call the same index, and only the id tells them apart. */
    if (!block || (stated.size > 0 && block->id.size > 0 &&
                   !(stated.size == block->id.size && starts_with(stated.data, block->id.data))))
        block = block_add(reply, BLOCK_CALL, index);
    extend_call(block, id, node_get(function, "name"),
                node_first_of(function, NAMES("arguments", "input")));
}

static void take_chat_completion(struct reply *reply, const struct node *value)
{
    const struct node *choice = first_alternative(node_get(value, "choices"));
    const struct node *message = node_first_of(choice, NAMES("delta", "message"));
    const struct node *old_call = node_get(message, "function_call");

    reply->is_recognised |= choice != NULL;
    say(reply, BLOCK_THINKING, node_first_of(message, NAMES("reasoning_content", "reasoning")));
    say(reply, BLOCK_TEXT, node_get(message, "content"));
    keep_each(reply, node_get(message, "content"));
    say(reply, BLOCK_TEXT, node_get(message, "refusal"));
    FOR_EACH_NODE(call, node_as(node_get(message, "tool_calls"), NODE_ARRAY)) {
        take_chat_call(reply, node_get(call, "id"),
                       node_first_of(call, NAMES("function", "custom")), index_of(call));
    }
    if (old_call)
        take_chat_call(reply, NULL, old_call, 0);
    reply->is_finished |= inside(node_get(choice, "finish_reason")).size > 0;
}

static void take_response_item(struct reply *reply, const struct node *item)
{
    if (node_is(node_get(item, "type"), "message"))
        keep_each(reply, node_get(item, "content"));
    else
        keep_verbatim(reply, item);
    reply->has_call |= node_get(item, "call_id") != NULL;
}

/* Every item comes whole in an event of its own, so the deltas are not needed. */
static void take_response(struct reply *reply, const struct node *value)
{
    const struct node *type = node_get(value, "type");
    const struct node *whole = type ? node_get(value, "response") : value;
    const struct node *output = node_as(node_get(whole, "output"), NODE_ARRAY);
    bool is_last =
        !type || node_is_one_of(type, NAMES("response.completed", "response.incomplete"));

    reply->is_recognised |= type ? whole != NULL : output != NULL;
    reply->is_refused |= node_is(type, "response.failed");
    if (node_is(type, "response.output_item.done"))
        take_response_item(reply, node_get(value, "item"));
    FOR_EACH_NODE(item, is_last && reply->blocks.count == 0 ? output : NULL) {
        take_response_item(reply, item);
    }
    reply->is_finished |= is_last;
}

static void start_content_block(struct reply *reply, const struct node *content, int64_t index)
{
    const struct node *type = node_get(content, "type");
    const struct node *input = node_get(content, "input");
    struct block *block;

    if (input) {
        block = block_add(reply, node_is(type, "tool_use") ? BLOCK_CALL : BLOCK_REMOTE_CALL, index);
        extend_call(block, node_get(content, "id"), node_get(content, "name"), input);
    } else if (node_is_one_of(type, NAMES("text", "thinking"))) {
        block = block_add(reply, node_is(type, "text") ? BLOCK_TEXT : BLOCK_THINKING, index);
        if (block)
            join(&block->text, node_first_of(content, NAMES("text", "thinking")));
    } else {
        keep_verbatim(reply, content);
    }
}

static void take_message(struct reply *reply, const struct node *value)
{
    const struct node *type = node_get(value, "type");
    const struct node *message =
        node_is(type, "message_start") ? node_get(value, "message") : value;
    const struct node *delta = node_get(value, "delta");
    struct block *block = block_find(reply, index_of(value));

    if (node_is(node_get(message, "role"), "assistant")) {
        reply->is_recognised = true;
        FOR_EACH_NODE(content, node_as(node_get(message, "content"), NODE_ARRAY)) {
            start_content_block(reply, content, NO_INDEX);
        }
    } else if (node_is(type, "content_block_start")) {
        start_content_block(reply, node_get(value, "content_block"), index_of(value));
    } else if (node_is(type, "content_block_delta") && block) {
        join(&block->text, node_first_of(delta, NAMES("text", "thinking", "partial_json")));
    }
    reply->is_finished |= node_is(type, "message_stop") || node_get(delta, "stop_reason");
}

static void take_gemini(struct reply *reply, const struct node *value)
{
    /* The Code Assist service wraps each reply. */
    const struct node *wrapped = node_get(value, "response");
    const struct node *response = wrapped ? wrapped : value;
    const struct node *candidate = first_alternative(node_get(response, "candidates"));

    reply->is_recognised |= candidate != NULL;
    reply->is_refused |= node_at(response, "promptFeedback.blockReason") != NULL;
    FOR_EACH_NODE(part, node_as(node_at(candidate, "content.parts"), NODE_ARRAY)) {
        const struct node *call = node_get(part, "functionCall");
        bool is_thought = node_has_type(node_get(part, "thought"), NODE_TRUE);

        say(reply, is_thought ? BLOCK_THINKING : BLOCK_TEXT, node_get(part, "text"));
        if (call)
            extend_call(block_add(reply, BLOCK_CALL, NO_INDEX), node_get(call, "id"),
                        node_get(call, "name"), node_get(call, "args"));
    }
    reply->is_finished |= node_get(candidate, "finishReason") != NULL;
}

void blocks_take(struct reply *reply, const struct node *value)
{
    static void (*const readers[])(struct reply *, const struct node *) = {
        [API_CHAT_COMPLETIONS] = take_chat_completion,
        [API_RESPONSES] = take_response,
        [API_MESSAGES] = take_message,
        [API_GEMINI] = take_gemini,
    };

    set_once(&reply->model, node_first_of(value, NAMES("model", "message.model", "response.model",
                                                       "modelVersion", "response.modelVersion")));
    if (node_get(value, "error") || node_is(node_get(value, "type"), "error"))
        reply->is_refused = true;
    else
        readers[reply->api](reply, value);
}
