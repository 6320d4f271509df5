/* The recorder's answers to the senders that wait. */
#include <unistd.h>

#include "tui/declare/wire.h"

bool channel_start_answering(struct channel *channel, struct error *err)
{
    channel->answers = channel->lobby.is_open;
    return !channel->answers || chmod(channel->address.sun_path, S_IRWXU | ANSWERING_MARK) == 0 ||
           fail_errno(err, "cannot have hooks wait on %s", channel->address.sun_path);
}

void channel_stop_answering(struct channel *channel)
{
    if (channel->answers)
        chmod(channel->address.sun_path, S_IRWXU);
    channel->answers = false;
    for (size_t i = 0; i < channel->askers.count; i++)
        close(channel->askers.items[i].line);
    ARRAY_FREE(&channel->askers);
}

bool channel_keep_asker(struct channel *channel, struct message *message, int64_t time_ns,
                        struct error *err)
{
    if (message->line < 0)
        return true;

    struct asker *asker = ARRAY_PUSH(&channel->askers);

    if (!asker)
        return fail_memory(err);
    *asker = (struct asker){.line = message->line, .time_ns = time_ns};
    message->line = -1;
    return true;
}

bool channel_is_asked(const struct channel *channel, int64_t time_ns)
{
    for (size_t i = 0; i < channel->askers.count; i++) {
        if (channel->askers.items[i].time_ns == time_ns)
            return true;
    }
    return false;
}

void channel_answer(struct channel *channel, enum answer answer)
{
    const char word = (char)answer;

    for (size_t i = 0; i < channel->askers.count; i++) {
        struct asker *asker = &channel->askers.items[i];

        if (answer == ANSWER_GO || !asker->knows_of_hold)
            send(asker->line, &word, sizeof word, MSG_NOSIGNAL);
        asker->knows_of_hold = true;
        if (answer == ANSWER_GO)
            close(asker->line);
    }
    if (answer == ANSWER_GO)
        channel->askers.count = 0;
}

void message_hang_up(struct message *message)
{
    if (message->line >= 0)
        close(message->line);
    message->line = -1;
}
