#include "tui/record/subject.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/sandbox/streamed.h"
#include "core/base/strings.h"
#include "core/model/event.h"

/* NULL when memory runs out. */
static const char *command_line(char *const *argv, struct arena *arena)
{
    struct buf words = {0};
    struct buf line = {0};

    for (; *argv; argv++)
        buf_add(&words, *argv, strlen(*argv) + 1);
    argv_format(&line, buf_bytes(&words));

    const char *kept = words.failed || line.failed ? NULL : arena_text(arena, buf_text(&line));

    buf_free(&words);
    buf_free(&line);
    return kept;
}

static void describe_command(struct trajectory *about, const struct sandbox_plan *plan,
                             struct arena *arena)
{
    const char *program = path_leaf(plan->argv[0]);
    char folder[PATH_MAX];

    if (!about->name)
        about->name = *program ? program : "command";
    if (!about->source)
        about->source = command_line(plan->argv, arena);
    if (!about->workspace && realpath(plan->workspace ? plan->workspace : ".", folder))
        about->workspace = arena_text(arena, folder);
}

static void describe_target(struct trajectory *about, const struct target *target)
{
    if (!about->name)
        about->name = target->name;
    about->source = target->source;
    about->workspace = *target->workspace ? target->workspace : NULL;
}

static void describe_collector(struct trajectory *about, const struct streamed *streamed,
                               const char *address)
{
    const char *name = streamed->subject.name;

    if (!about->name)
        about->name = name && *name ? name : "guest";
    about->source = address;
    about->workspace = streamed->subject.workspace;
    about->home = streamed->subject.home;
    about->start_ns = streamed->inlet.receiver.clock_ns;
}

bool subject_describe(struct trajectory *about, const struct recording_plan *plan,
                      const struct sandbox *sandbox, struct arena *arena, struct error *err)
{
    *about = plan->about;
    if (plan->target)
        describe_target(about, plan->target);
    else if (plan->from)
        describe_collector(about, streamed_of(sandbox), plan->from);
    else
        describe_command(about, &plan->command, arena);
    if (!about->home)
        about->home = getenv("HOME");
    return (about->source && !arena->failed) || fail_memory(err);
}
