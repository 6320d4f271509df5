/* Form feeds cut the input into packets, which start with their header's size, and pieces of log.
 */
#include <string.h>

#include "importers/kernel/gvisor_live.h"
#include "tests/fuzz/fuzz.h"

#define NOW_NS (INT64_MAX / 2)

struct checker {
    struct sink sink;
    int64_t time_ns;
};

static bool check_event(struct sink *sink, const struct event *event, struct error *err)
{
    struct checker *checker = (struct checker *)sink;
    struct buf text = {0};

    (void)err;
    insist(event->time_ns >= checker->time_ns && event->time_ns <= NOW_NS);
    insist(event->count > 0 && (event->kind == EVENT_LOST || event->process.pid > 0));
    insist(!event->path || event->path[0] == '/');
    insist(event->argv.size == 0 || event->argv.data[event->argv.size - 1] == '\0');
    checker->time_ns = event->time_ns;
    event_describe(&text, event);
    buf_free(&text);
    return true;
}

FUZZ(input)
{
    struct checker checker = {.sink.event = check_event, .time_ns = 1};
    struct error err;
    struct gvisor_live *live = gvisor_live_new(&checker.sink, checker.time_ns, &err);

    insist(live);
    while (input.size > 0) {
        const char *end = memchr(input.data, '\f', input.size);
        struct bytes piece = {input.data, end ? (size_t)(end - input.data) : input.size};
        size_t used = piece.size + (end != NULL);

        if (input.data[0] == '\b')
            insist(gvisor_live_add_packet(live, piece, &err));
        else
            insist(gvisor_live_add_log(live, piece, NOW_NS, piece.size == 0, &err));
        input = (struct bytes){input.data + used, input.size - used};
    }
    insist(gvisor_live_finish(live, &err));
    gvisor_live_free(live);
}
