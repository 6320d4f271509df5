#include "tui/visibility/lookout.h"

#include <string.h>

#include "core/base/strings.h"
#include "tui/cli/output.h"
#include "tui/cli/records.h"

static bool mentions(const struct event *event, const struct marker *marker)
{
    const struct bytes texts[] = {bytes_of(event->path), bytes_of(event->named),
                                  bytes_of(event->to), bytes_of(event->address), event->argv};

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].data &&
            memmem(texts[i].data, texts[i].size, marker->text, strlen(marker->text)))
            return true;
    }
    return false;
}

static char *program_of(const struct lookout *lookout, struct process_id process)
{
    const union map_value *known = map_find(&lookout->programs, &process.pid, sizeof process.pid);

    return known ? known->pointer : NULL;
}

/* So that an event can say whether it came from the command, the runtime or a file server. */
static bool follow_programs(struct lookout *lookout, const struct event *event)
{
    if (event_failed(event) || (event->kind != EVENT_EXEC && event->kind != EVENT_FORK))
        return true;

    char *program = event->kind == EVENT_EXEC ? arena_text(&lookout->arena, event->path)
                                              : program_of(lookout, event->parent);
    union map_value *slot =
        map_put(&lookout->programs, &event->process.pid, sizeof event->process.pid);

    if (slot)
        slot->pointer = program;
    return slot && !lookout->arena.failed;
}

/* Keeps the first event that it is given. */
static bool keep(const struct lookout *lookout, const struct event *event, json_t **kept)
{
    struct event known = *event;
    struct buf text = {0};

    if (*kept)
        return true;
    known.program = program_of(lookout, event->process);
    buf_printf(&text, "%s ", event_kind_name(event->kind));
    event_describe(&text, event);
    if (known.program)
        buf_printf(&text, ", by %s", path_leaf(known.program));
    *kept = json_of_event(&known, (struct attribution){0});
    json_object_del(*kept, "id");
    json_object_del(*kept, "link");
    json_put(kept, "text", text.failed ? NULL : json_of_bytes(buf_bytes(&text)));
    buf_free(&text);
    return *kept != NULL;
}

static bool look_for_markers(struct lookout *lookout, const struct event *event)
{
    const struct markers *markers = lookout->markers;

    if (!lookout->opening)
        return !mentions(event, &markers->opening) || keep(lookout, event, &lookout->opening);
    if (mentions(event, &markers->closing))
        return keep(lookout, event, &lookout->closing);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        bool shows_it = event->kind == operation_kind(i) && !event_failed(event);

        if (mentions(event, &markers->of[i]) &&
            !keep(lookout, event, shows_it ? &lookout->seen[i] : &lookout->named[i]))
            return false;
    }
    return true;
}

bool lookout_take(void *context, const struct event *event, struct error *err)
{
    struct lookout *lookout = context;

    if (event->kind == EVENT_LOST)
        lookout->lost += event->count;
    if (!lookout->markers || lookout->closing)
        return true;
    return (follow_programs(lookout, event) && look_for_markers(lookout, event)) ||
           fail_memory(err);
}

const char *lookout_doubt(const struct lookout *lookout)
{
    if (!lookout->opening)
        return "the file that was opened before the operations gave no event";
    if (!lookout->closing)
        return "the file that was opened after the operations gave no event";
    return lookout->lost > 0 ? "events were lost" : NULL;
}
