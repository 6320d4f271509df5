#include "core/link/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/link/command.h"
#include "core/link/lore.h"
#include "core/shell/shell.h"

/* Leaves out a path that cannot be made absolute. */
static void add_path(struct buf *paths, struct bytes name, const struct places *places)
{
    const char *base = name.data[0] == '/' ? "" : places->workspace;
    if (starts_with(name.data, "~/")) {
        base = places->home;
        name = (struct bytes){name.data + 1, name.size - 1};
    }
    if (!base || (base[0] != '\0' && base[0] != '/'))
        return;
    size_t start = paths->size;
    buf_printf(paths, "%s/", base);
    buf_add(paths, name.data, name.size);
    if (paths->failed)
        return;
    path_normalize(paths->data + start);
    buf_resize(paths, start + strlen(paths->data + start));
    buf_add_char(paths, '\0');
}

static void add_named_paths(struct buf *paths, const struct step *step, const struct places *places)
{
    const char *line = step->paths ? step->paths : "";
    if (step->action == ACTION_SEARCH && !*line)
        line = ".";
    while (*line) {
        size_t size = strcspn(line, "\n");
        if (size > 0)
            add_path(paths, (struct bytes){line, size}, places);
        line += MAX(size, 1);
    }
}

/* After `cat FILE`, Claude Code reads FILE itself, to know what the model has seen. */
static bool add_viewed_paths(struct buf *paths, const char *command, const struct places *places,
                             struct error *err)
{
    struct shell_script script = {0};
    bool parsed = shell_parse(&script, bytes_of(command), err);
    for (size_t i = 0; parsed && i < script.count; i++) {
        const char *const *words = script.items[i].words;
        if (!words[0] || !is_one_of(words[0], lore_viewers))
            continue;
        for (const char *const *word = words + 1; *word; word++)
            if (**word != '\0' && **word != '-')
                add_path(paths, bytes_of(*word), places);
    }
    shell_script_free(&script);
    return parsed;
}

/* Most transcripts round their times down to milliseconds. A finer stamp means what it says. */
static int64_t latest_meant_by(int64_t stamp_ns)
{
    bool is_rounded = stamp_ns % NS_PER_MS == 0 && stamp_ns < NEVER - NS_PER_MS;
    return is_rounded ? stamp_ns + NS_PER_MS - 1 : stamp_ns;
}

static void set_times(struct call *call, const struct step *step)
{
    int64_t end_ns = MAX(step->result.end_ns, 0);
    /* Old versions of Codex stamp a call with the time of its result. */
    bool usable = step->start_ns > 0 && (end_ns == 0 || step->start_ns < end_ns);
    call->start_ns = usable ? step->start_ns : 0;
    call->end_ns = end_ns > 0 ? latest_meant_by(end_ns) : 0;
    if (step->action == ACTION_MESSAGE)
        call->start_ns = call->end_ns = MAX(step->start_ns, 0);
}

bool call_describe(struct call *call, const struct step *step, const struct places *places,
                   struct error *err)
{
    *call = (struct call){.number = step->number, .action = step->action, .flags = step->flags};
    if (step->flags & STEP_UNRECORDED)
        return true;

    call->turn = step->turn ? step->turn : step->number;
    call->agent = command_key(bytes_of(step->agent));
    set_times(call, step);
    if (step->command && !(call->command = strdup(step->command)))
        return fail_memory(err);

    struct places here = {places->home, step->cwd ? step->cwd : places->workspace};
    if (step->flags & STEP_INFERRED) {
        call->key = command_key(bytes_of(step->call_id));
    } else if (step->action == ACTION_SHELL && step->command) {
        call->key = command_key(bytes_of(step->command));
        if (!add_viewed_paths(&call->paths, step->command, &here, err))
            return false;
    } else if (step->action == ACTION_READ || step->action == ACTION_WRITE ||
               step->action == ACTION_SEARCH || (step->flags & STEP_DECLARED)) {
        add_named_paths(&call->paths, step, &here);
    }
    return !call->paths.failed || fail_memory(err);
}

void call_free(struct call *call)
{
    free(call->command);
    buf_free(&call->paths);
}

uint64_t call_key_of_exec(const struct image *image)
{
    char id[48];
    (void)snprintf(id, sizeof id, INFERRED_ID_FORMAT, image->process.pid, image->start_ns);
    return command_key(bytes_of(id));
}

enum link call_link(const struct call *call, enum link link)
{
    return (call->flags & STEP_DECLARED) && link != LINK_TIME ? LINK_DECLARED : link;
}

int64_t call_distance(const struct call *call, int64_t time_ns)
{
    time_ns = MAX(time_ns, 0);
    if (time_ns < call->start_ns)
        return call->start_ns - time_ns;
    return time_ns > call->until_ns ? time_ns - call->until_ns : 0;
}

int64_t call_path_slack(const struct call *call)
{
    return call->paths.size > 0 && call->action != ACTION_SHELL ? CLOCK_SLACK_NS : 0;
}
