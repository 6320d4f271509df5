#include "tui/record/declarations.h"

#include <inttypes.h>
#include <sys/socket.h>

#include "core/base/clock.h"
#include "importers/declarations.h"
#include "tui/cli/command.h"

/* Further messages stay in the socket's queue. */
#define MOST_WAITING 1024
#define MOST_ASKING 256 /* each of which takes a descriptor */

/* How long a sender may go unseen while no events arrive at all. */
#define PATIENCE_NS (10 * NS_PER_SECOND)

bool declarations_notice(struct declarations *all, const struct event *event, struct error *err)
{
    bool is_birth = event->kind == EVENT_FORK || event->kind == EVENT_EXEC;

    all->latest_event_ns = MAX(all->latest_event_ns, event->time_ns);
    if (is_birth && !speakers_know(&all->speakers, event->process.pid) &&
        !speakers_know(&all->speakers, event->parent.pid))
        channel_offer(&all->channel, event->process.pid);
    return speakers_add_event(&all->speakers, event, err);
}

static bool interpret(const struct message *message, const struct node *value, struct arena *arena,
                      struct declaration *declaration)
{
    if (message->topic == TOPIC_MCP_CLIENT)
        return declaration_of_mcp_client(value, message->sender, arena, declaration);
    if (message->topic == TOPIC_MCP_SERVER)
        return declaration_of_mcp_server(value, message->sender, arena, declaration);
    return message->topic == TOPIC_HOOK && declaration_of_hook(value, arena, declaration);
}

static int64_t time_of(const struct declarations *all, const struct message *message)
{
    return MAX(MIN(message->time_ns, message->arrival_ns), all->start_ns);
}

static bool take_value(struct declarations *all, const struct message *message,
                       const struct node *value, struct error *err)
{
    int64_t time_ns = time_of(all, message);
    struct declaration declaration;
    struct arena arena = {0};
    bool declares = interpret(message, value, &arena, &declaration);
    bool ok = arena.failed ? fail_memory(err)
                           : !declares || ledger_declare(all->ledger, &declaration, time_ns, err);

    arena_free(&arena);
    return ok;
}

static bool take_message(struct declarations *all, const struct message *message, struct error *err)
{
    struct nodes nodes = {0};
    bool ok = true;

    if (!message->body.data || scan_value(message->body, &nodes).status != SCAN_WHOLE) {
        /* Servers that log to their standard output are common, and cost no step. */
        all->unreadable += message->topic != TOPIC_MCP_SERVER;
    } else if (node_has_type(nodes.items, NODE_ARRAY)) {
        FOR_EACH_NODE(item, nodes.items)
            ok = ok && take_value(all, message, item, err);
    } else {
        ok = take_value(all, message, nodes.items, err);
    }
    ARRAY_FREE(&nodes);
    return ok;
}

static bool receive(struct declarations *all, struct error *err)
{
    while (all->waiting.count < (all->channel.answers ? MOST_ASKING : MOST_WAITING)) {
        if (!ARRAY_RESERVE(&all->waiting, all->waiting.count + 1))
            return fail_memory(err);
        if (!channel_receive(&all->channel, &all->waiting.items[all->waiting.count]))
            break;
        all->waiting.count++;
    }
    return true;
}

/* A message that arrived before `overdue_ns` waits no longer. */
static bool take_waiting(struct declarations *all, int64_t overdue_ns, struct error *err)
{
    size_t kept = 0;
    bool ok = true;

    for (size_t i = 0; i < all->waiting.count; i++) {
        struct message message = all->waiting.items[i];
        bool is_heard = speakers_include(&all->speakers, message.sender);

        if (speakers_exclude(&all->speakers, message.sender))
            message_hang_up(&message);
        if (!is_heard && message.arrival_ns >= overdue_ns) {
            all->waiting.items[kept++] = message;
            continue;
        }
        all->refused += !is_heard;
        ok = ok && (!is_heard || take_message(all, &message, err)) &&
             channel_keep_asker(&all->channel, &message, time_of(all, &message), err);
        message_release(&message);
    }
    all->waiting.count = kept;
    return ok;
}

bool declarations_poll(struct declarations *all, struct error *err)
{
    int64_t overdue_ns = MAX(all->latest_event_ns - NS_PER_SECOND, clock_wall_ns() - PATIENCE_NS);

    return receive(all, err) && take_waiting(all, overdue_ns, err);
}

bool declarations_finish(struct declarations *all, struct error *err)
{
    /* Enough rounds for a full queue, and an end even if a survivor keeps sending. */
    for (int round = 0; round <= SOMAXCONN / MOST_WAITING; round++) {
        if (!receive(all, err) || !take_waiting(all, INT64_MAX, err))
            return false;
    }
    if (all->refused > 0)
        report_note("declarations ignored because the harness did not send them: %" PRId64,
                    all->refused);
    if (all->unreadable > 0)
        report_note("steps may be missing: declarations that were not JSON, or over %zu MiB: "
                    "%" PRId64,
                    CHANNEL_BODY_LIMIT / MIB, all->unreadable);
    return true;
}

void declarations_free(struct declarations *all)
{
    for (size_t i = 0; i < all->waiting.count; i++)
        message_release(&all->waiting.items[i]);
    ARRAY_FREE(&all->waiting);
    speakers_free(&all->speakers);
    channel_close(&all->channel);
}
